#include "conformance/report/paths.h"

namespace lockstep {

double BlameOf(PathTally path, PathTally mode) {
  const auto rate = [](int64_t failures, int64_t cases) {
    return static_cast<double>(failures) / static_cast<double>(cases + 2);
  };
  const double own = rate(path.failures, path.cases);
  const double rest = rate(mode.failures - path.failures, mode.cases - path.cases);
  return 3 * path.cases <= mode.cases && own >= 3 * rest ? own : 0;
}

std::map<std::string, std::vector<size_t>> FailuresByPath(const Report& report, size_t target,
                                                          std::span<const size_t> cases) {
  std::array<PathTally, kModeCount> modes;
  std::array<std::map<std::string_view, PathTally>, kModeCount> labels;
  for (const CaseResults& results : report.cases) {
    const Verdict& verdict = results.verdicts[target];
    if (!results.mode || verdict.paths.empty()) continue;
    const auto count = [&](PathTally& tally) {
      ++tally.cases, tally.failures += !!verdict.failure;
    };
    count(modes[*results.mode]);
    for (const std::string& label : verdict.paths) count(labels[*results.mode][label]);
  }
  std::map<std::string, std::vector<size_t>> by_path;
  for (const size_t index : cases) {
    const CaseResults& results = report.cases[index];
    const Verdict& verdict = results.verdicts[target];
    std::string_view path = verdict.failure->function;
    for (double highest = 0; const std::string& label : verdict.paths) {
      const double blame =
          results.mode ? BlameOf(labels[*results.mode][label], modes[*results.mode]) : 0;
      if (blame > highest) highest = blame, path = label;
    }
    by_path[std::string(path)].push_back(index);
  }
  return by_path;
}

}  // namespace lockstep
