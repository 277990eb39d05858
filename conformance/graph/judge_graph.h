// The verdict on a whole model, with the answer to why it gives other results. See docs/models.md.
#pragma once

#include "conformance/graph/runs.h"
#include "conformance/judge/target_record.h"

namespace lockstep {

Traits TraitsOf(const GraphCase& test);

// `reference` is LiteRT with its reference kernels, and is asked only where that is needed.
Verdict JudgeGraph(const GraphCase& test, const TargetRecord& record, Target& target,
                   const GraphRunner& reference);

}  // namespace lockstep
