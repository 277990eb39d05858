// A report for a person at a terminal.
#pragma once

#include <string>

#include "conformance/report/report.h"

namespace lockstep {

// The table by target and mode, the failures by cause, and a last line with the outcome.
// `program` is how the user starts Lockstep.
std::string TerminalReport(const Report& report, const std::string& program);

// "lstm int8 peephole o!=c: 212 of 212 give a wrong value"
std::string GroupHeadline(const FailureGroup& group);

}  // namespace lockstep
