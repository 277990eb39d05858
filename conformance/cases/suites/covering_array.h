// Few recipes that hold every three-way combination of many factors' levels. See docs/cases.md.
#pragma once

#include <functional>
#include <vector>

#include "conformance/cases/suites/sections.h"

namespace lockstep {

struct Level {
  // It also sets what it needs. Levels conflict where a later factor takes that away again.
  std::function<void(Recipe&, Random&)> set;
  int cost = 1;  // by how much it multiplies a case's work
};
using Factor = std::vector<Level>;

// Leaves out the levels, and the pairs of levels, that give `base` a problem or a constant output.
void AddCoveringArray(Section& section, const Recipe& base, const std::vector<Factor>& factors);

template <typename Value, typename Part>
Factor EachOf(Value Part::* member, const std::vector<Value>& values) {
  Factor factor;
  for (const Value& value : values)
    factor.push_back({[=](Recipe& recipe, Random&) { At(recipe, member) = value; }});
  return factor;
}

}  // namespace lockstep
