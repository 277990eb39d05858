// What `explain` finds out about one case on one target.
#pragma once

#include "conformance/run/shrink/suspects.h"

namespace lockstep::faults {

struct Explanation {
  // One of the reference's inner quantities in the step of the first wrong element.
  struct Value {
    std::string name;
    Array row;             // over the step's cells, outputs or inputs; for ADD, the one element
    int64_t element = -1;  // the one that the wrong element is made from, if only one is
  };

  std::string target, profile, case_name;
  Verdict verdict;
  std::vector<std::pair<std::string, int64_t>> parameters;
  std::string place;  // such as "call 0, step 3, row 0"
  std::vector<Value> values;
  std::vector<Match> matches;
  bool too_large = false;  // to try the planted faults on
};

Explanation Explain(const TargetRecord& record, Target& target, const Case& test,
                    Suspects& suspects);

std::string ExplanationText(const Explanation& explanation);
std::string ExplanationJson(const Explanation& explanation);

}  // namespace lockstep::faults
