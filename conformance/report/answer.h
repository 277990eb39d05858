// Why a whole model gives other results on a target: which operator is to blame, or what else is.
#pragma once

#include "conformance/report/report.h"

namespace lockstep {

// The operators that the input reached, in their order. Null for any other run.
const std::vector<Reached>* ReachedIn(const Report& report);

// The results of each of those, or null where the case was not run.
std::vector<const CaseResults*> ResultsOf(const Report& report,
                                          const std::vector<Reached>& reached);

// "#0.3 ADD"
std::string OperatorLabel(const Reached& op);

// The name of the first case that is wrong on the target, waived or not. Empty if none is.
std::string FirstWrong(const Report& report, size_t target);

// Printable sentences, which end the report. None unless a whole model was run.
std::vector<std::string> AnswerLines(const Report& report);

}  // namespace lockstep
