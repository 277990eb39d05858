// The verdict on a graph that a recipe has made. Unlike JudgeGraph it only judges, from at most
// three runs, so that suites and campaigns are quick and a certificate can store all that it took.
#pragma once

#include "conformance/graph/runs.h"
#include "conformance/judge/target_record.h"

namespace lockstep {

// How much of a graph a delegate ran. All are 0 for a target that does not tell.
struct Offload {
  void Add(const Offload& other) {
    operators += other.operators, taken += other.taken, arithmetic_left += other.arithmetic_left;
  }

  int64_t operators = 0, taken = 0;  // with a loop's in each pass
  int64_t arithmetic_left = 0;       // to its host, but for a loop's counters
};

Verdict JudgeGenerated(const GraphCase& test, const TargetRecord& record, const GraphRunner& runner,
                       Offload* offload = nullptr);

}  // namespace lockstep
