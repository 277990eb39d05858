// A report for a person at a terminal. `program` is how the user starts Lockstep.
#pragma once

#include <string>
#include <vector>

#include "conformance/report/report.h"
#include "conformance/report/wording.h"

namespace lockstep {

// Printable, with its later lines under the first of a failure's.
std::string Indented(const std::string& message);

// The table by target and operator, the failures by cause, and a last line with the outcome.
std::string TerminalReport(const Report& report, const std::string& program, bool by_mode = false);

// Its paragraphs. Each is whole lines, or empty.
std::string GroupLines(const Report& report, const FailureGroup& group, const std::string& program);
// Bad operators always; other cases that did not pass, if the user named them.
std::string CaseNotes(const Report& report);
std::string BaselineLines(const Report& report, const std::string& program);
std::string TargetLines(const TargetRecord& target, const TargetSummary& summary);

// A table with its first column to the left and the others to the right.
std::string Aligned(const std::vector<std::vector<std::string>>& rows);

}  // namespace lockstep
