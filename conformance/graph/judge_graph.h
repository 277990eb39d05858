// The verdict on a whole model, with the answer to why it gives other results. See docs/models.md.
#pragma once

#include "conformance/graph/runs.h"
#include "conformance/judge/target_record.h"
#include "models/ops/case_source.h"

namespace lockstep {

Traits TraitsOf(const GraphCase& test);
// The same, without making it if it is a recipe.
Traits TraitsOfGraph(const CaseSource& source);

// `reference` is LiteRT with its reference kernels, and is asked only where that is needed. It is
// null for a graph of our own, which is known to be valid.
Verdict JudgeGraph(const GraphCase& test, const TargetRecord& record, Target& target,
                   const GraphRunner& reference);

}  // namespace lockstep
