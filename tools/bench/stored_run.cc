#include "tools/bench/stored_run.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"

namespace lockstep::bench {
namespace {

constexpr int64_t kMaxBytes = 64 << 20;
constexpr double kSlower = 0.9;  // a smaller loss can be noise

}  // namespace

StoredRun::StoredRun(const std::string& path, const std::string& target)
    : target_(Printable(target)) {
  ReadJson(path, "result of `bench`", kMaxBytes, [&](const Json& json) {
    Require(json.is_object() && json.contains("speeds"), "not a result of `bench`");
    RequireKnownFormat(json);
    for (const Json& result : json.at("results").get_ref<JsonList>()) {
      Time& time =
          times_[result.at("case").get<std::string>()][result.at("target").get<std::string>()];
      result.at("ns").get_to(time.nanoseconds);
      Require(time.nanoseconds > 0, "'ns' must be above 0");
      time.version = result.value("version", time.version);
    }
    Require(
        std::ranges::any_of(times_, [&](const auto& row) { return row.second.contains(target_); }),
        "it has no time of " + target_);
  });
}

std::vector<Change> StoredRun::Compare(std::span<const Measurement> measurements) const {
  std::vector<Change> changes;
  for (const Measurement& measurement : measurements) {
    const auto row = times_.find(Printable(measurement.workload.source.name));
    const Timing& ours = measurement.focus();
    if (row == times_.end() || !row->second.contains(target_) || !ours.nanoseconds) continue;

    // The fastest peer of the stored run or, without one, its fastest other target.
    std::map<std::pair<bool, double>, const Timing*> rivals;
    for (const Timing& timing : measurement.timings) {
      const auto stored = row->second.find(Printable(timing.target));
      if (&timing == &ours || !timing.nanoseconds || stored == row->second.end()) continue;
      if (timing.is_peer && stored->second.version != timing.note) continue;
      rivals[{!timing.is_peer, stored->second.nanoseconds}] = &timing;
    }
    if (rivals.empty()) continue;
    const auto& [rank, rival] = *rivals.begin();
    changes.push_back({Printable(measurement.workload.name), Printable(rival->target),
                       rank.second / row->second.at(target_).nanoseconds,
                       *rival->nanoseconds / *ours.nanoseconds});
  }
  return changes;
}

std::string ChangeLines(std::span<const Change> changes, size_t rows) {
  constexpr std::string_view kTitle = "against the baseline";
  size_t width = kTitle.size();
  for (const Change& change : changes) width = std::max(width, change.name.size());
  std::string text =
      fmt::format("\n{:<{}}{:>9}{:>9}{:>9}  beside\n", kTitle, width, "before", "now", "change");
  for (const Change& change : changes) {
    text += fmt::format("{:<{}}{:>8.2f}x{:>8.2f}x{:>+8.0f}%  {}{}\n", change.name, width,
                        change.before, change.now, 100 * (change.ratio() - 1), change.rival,
                        change.ratio() < kSlower ? "  SLOWER" : "");
  }
  if (changes.size() == rows) return text;
  return text + fmt::format(
                    "NOT COMPARED: {} of {} rows, which the runs did not both time beside "
                    "one rival\n",
                    rows - changes.size(), rows);
}

}  // namespace lockstep::bench
