// Holds a run against an earlier report, so that only what got worse fails. See docs/ci.md.
#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "conformance/report/report_json.h"
#include "models/ops/case_source.h"

namespace lockstep {

class Baseline {
 public:
  // Of `run` it needs only the suite, the seed and the targets. Throws an InputError if the file
  // cannot be compared with it.
  Baseline(const std::string& path, const Report& run)
      : Baseline(path, LoadLooseReport(path), run) {}
  Baseline(const std::string& path, LooseReport stored, const Report& run);

  // Throws an InputError unless it has one of these cases, and the run's filter selects that.
  void RequireSharedCase(const std::vector<CaseSource>& listed, const Selection& filter) const;

  bool IsWorse(size_t target, const CaseResults& results) const;

  // A case among `listed` is not missing, though another shard may hold it.
  Comparison Compare(const Report& run, const std::vector<CaseSource>& listed = {}) const;

 private:
  // What the baseline has for one of the run's targets.
  struct Past {
    std::string name;      // there; empty if it has no such target
    std::string loosened;  // how the run's profile accepts more
    std::unordered_map<std::string, const Verdict*> verdicts;  // by the key of their case
    std::set<std::string> old_waivers;  // the ids, in this run, of those that it had too
    // Its cases and their groups. They are made only if a followed case fails.
    mutable std::once_flag grouped;
    mutable Report report;
  };

  const Verdict* Before(size_t target, std::string_view case_name) const;
  // Another build leads to other followed cases, so there a known bug shows in new ones.
  bool HasGroupFor(const Past& past, const CaseResults& results, const Verdict& now) const;
  // The baseline's results that the run lacks: either they are missing, or were not asked for.
  void CompareTheRest(const Report& run, const std::vector<CaseSource>& listed,
                      Comparison& comparison) const;

  std::string path_;
  std::unique_ptr<const LooseReport> stored_;  // which `past_` points into
  std::deque<Past> past_;                      // by the run's target
};

// Whether --fail-fast stops at this case. The baseline may be null.
bool Failed(const CaseResults& results, const Baseline* baseline);

}  // namespace lockstep
