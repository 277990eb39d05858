// What shrinking a group's example shows about its cause, and which failures share that.
#pragma once

#include <optional>

#include "conformance/run/shrink/bug.h"
#include "conformance/run/shrink/shrink_recipe.h"
#include "conformance/run/shrink/suspects.h"
#include "models/ops/case_source.h"

namespace lockstep {

// A group's example at its smallest. Without a recipe, the example stands for itself.
struct Cause {
  std::optional<Shrunk> shrunk;
  Traits traits;               // of the shrunk case
  BugSigns bug;                // likewise
  std::vector<size_t> strays;  // the group's cases that cannot have this cause
  Verdict diagnosis;           // of a graph, by JudgeGraph
};

struct CauseSearch {
  const std::vector<CaseSource>& sources;
  const Report& report;
  Suspects& suspects;
  int job;
  Replayer& replayer;
  double effort;  // for shrinking
};

// Both fill in the group's shrunk case and matches. `test` is its example, or the operator to blame
// in it. `elsewhere` is as for a Search. A group that is `precise` has a heading under which most
// cases fail.
Cause FindCause(const CauseSearch& search, FailureGroup& group, const Case& test,
                const Failure& failure, std::vector<Selection> elsewhere, bool precise);
// A graph shrinks to a smaller recipe, and then to one operator or to the fewest.
Cause FindCauseInGraph(const CauseSearch& search, FailureGroup& group);

struct Suspected {
  const FailureGroup& group;
  const Cause& cause;
};

// By their shrunk cases, their matching faults and their headings.
bool HaveOneCause(Suspected one, Suspected other);
// Whether all of `inner`, and its replay, lie under a heading where nearly all cases fail in its
// way.
bool Encloses(const Report& report, Suspected outer, Suspected inner);

}  // namespace lockstep
