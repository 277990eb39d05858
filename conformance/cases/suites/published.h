// The lists of the published suites, which never change. See docs/cases.md.
#pragma once

#include <string>
#include <vector>

#include "conformance/cases/suites/suite.h"

namespace lockstep {

inline constexpr int kPublishedVersions = 2;
inline constexpr int kPublishedModes = 42;  // the first so many have cases in the last of them

// The recipes' texts, in the suite's order.
std::vector<std::string> PublishedList(SuiteId suite);

}  // namespace lockstep
