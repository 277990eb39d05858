// The lists of the suites, which never change. See docs/cases.md.
#pragma once

#include <string>
#include <vector>

#include "conformance/cases/suites/suite.h"

namespace lockstep {

// The recipes' texts, in the suite's order.
std::vector<std::string> PublishedList(SuiteId suite);

}  // namespace lockstep
