// What the formats of a report say alike. Every text is printable, and has no markup.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "conformance/report/conclusion.h"

namespace lockstep {

std::vector<TargetSummary> Summaries(const Report& report);

// "Suite gate@1, seed 0: 28000 cases"
std::string RunLine(const Report& report);
// As for its targets' fingerprints.
std::string LoosenedClause(const Report& report);

// "FAILED: 3 of 28000 results"
std::string OutcomeLine(const Report& report, const Conclusion& conclusion);

// A head, then a row for each operator or mode that has cases. The columns: its name, the targets,
// situations and, for a mode, the worst margin and precision among the targets.
// With --model-input, the rows are the operators.
std::vector<std::vector<std::string>> TableRows(const Report& report,
                                                const std::vector<TargetSummary>& summaries,
                                                bool by_mode);

// "neon (emulated), profile litert: 90 pass, 3 fail"
std::string TargetHeadline(const TargetRecord& target, const TargetSummary& summary);
// What qualifies a target's passes, each with a label.
std::vector<std::pair<std::string, std::string>> TargetNotes(const TargetRecord& target,
                                                             const TargetSummary& summary);

// "avx2::Tile<Matrix::Dot, 2>": without parameters, and with only the innermost scope of each name.
std::string ShortFunctionName(std::string_view name);

// "add int8 is 0.50 steps too low on average", or nothing.
std::string BiasText(const TargetSummary& summary);

// "lstm int8 peephole o!=c: 212 of 212 give a wrong value"
std::string GroupHeadline(const FailureGroup& group);
// The message, and on further lines what else is known.
std::string FailureText(const Failure& failure);
// "it would pass with single_rounding = true in its profile", or nothing.
std::string HintText(const Failure& failure);
// "behaves like forget-ties-up: f * c rounds ties up", a line for each of the first few.
std::string MatchesText(const std::vector<Match>& matches);
inline constexpr char kNotReproducedText[] =
    "it did not recur in a fresh worker: suspect an earlier case, or chance";

// "Against main.json: 2 worse, 5 failing as before, 1 better"
std::string BaselineLine(const Comparison& baseline);
// "was pass, is now unsupported"
std::string ChangeText(const Regression& regression);

}  // namespace lockstep
