// A report for other programs to show. `program` is how the user starts Lockstep.
// See docs/commands.md.
#pragma once

#include <string>

#include "conformance/report/report.h"

namespace lockstep {

// One test for each result. It has a failure or an error exactly when the exit code is not 0.
std::string JunitReport(const Report& report, const std::string& program);

// Short enough for a comment on a pull request.
std::string MarkdownReport(const Report& report, const std::string& program);

// One page that needs no other file.
std::string HtmlReport(const Report& report, const std::string& program);

}  // namespace lockstep
