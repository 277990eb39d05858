// A report as JSON, format 1. See docs/commands.md.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "conformance/report/report.h"

namespace lockstep {

inline constexpr int64_t kMaxReportBytes = 2'000'000'000;

// Few digits keep a file small. An empty map is null.
nlohmann::json MapJson(const ErrorMap& map);

nlohmann::json FailureJson(const Failure& failure);
// The keys "matches" and "summaries", if there is a match.
void WriteMatches(const std::vector<Match>& matches, nlohmann::json& json);
std::vector<Match> ReadMatches(const nlohmann::json& json);
nlohmann::json UncheckedJson(const std::vector<Unchecked>& kinds);

std::string ReportJson(const Report& report);

// The inverse. Every index in the result is in range, and every failure has its details. Throws an
// InputError that names the file. A comparison with a baseline is not read back, and ratios and
// `bound_used` have the few digits that the file keeps.
Report LoadReport(const std::string& path);

struct NamedResult {
  std::string name, target;
  Verdict verdict;
};

// A report whose results need not match its cases, as after a user has edited them.
struct LooseReport {
  Report head;  // without verdicts and groups
  std::vector<NamedResult> results;
};

LooseReport LoadLooseReport(const std::string& path);

}  // namespace lockstep
