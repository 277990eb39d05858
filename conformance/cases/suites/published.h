// The lists of the published suites, which never change. See docs/cases.md.
#pragma once

#include <string>
#include <vector>

#include "conformance/cases/suites/suite.h"

namespace lockstep {

inline constexpr int kPublishedVersions = 2;

// The recipes' texts, in the suite's order.
std::vector<std::string> PublishedList(SuiteId suite);

// Adds to the last published list what plan/write_changes.cc has chosen for the open version, and
// for the gate takes out what pays for that.
void ApplyStoredChanges(SuiteId suite, std::vector<std::string>& names);

}  // namespace lockstep
