#include "base/json.h"

#include "base/text.h"
#include "tools/bench/table.h"

namespace lockstep::bench {

std::string JsonText(std::span<const Measurement> measurements, std::span<const Change> changes) {
  Json results = Json::array(), untimed = Json::array(), families = Json::array();
  for (const Measurement& measurement : measurements) {
    for (const Timing& timing : measurement.timings) {
      Json result = {{"name", Printable(measurement.workload.name)},
                     {"case", Printable(measurement.workload.source.name)},
                     {"target", Printable(timing.target)}};
      if (!timing.nanoseconds) {
        result["wrong"] = timing.wrong;
        result["reason"] = Printable(timing.note);
        untimed.push_back(std::move(result));
        continue;
      }
      result["ns"] = *timing.nanoseconds;
      if (timing.is_peer) {
        result["version"] = timing.note;
      } else {
        result["scratch_bytes"] = timing.scratch_bytes;
      }
      if (measurement.roofline) {
        result["limit_ns"] = measurement.roofline->nanoseconds;
        result["limit"] = measurement.roofline->kind;
      }
      results.push_back(std::move(result));
    }
  }
  for (const FamilySpeed& speed : FamilySpeeds(measurements)) {
    families.push_back(
        {{"name", speed.family}, {"geometric_mean", speed.geometric_mean}, {"worst", speed.worst}});
  }
  Json json = {{"format", 1}, {"results", results}, {"untimed", untimed}, {"speeds", families}};
  for (const auto& [name, rival, before, now] : changes)
    json["changes"].push_back({{"name", name}, {"rival", rival}, {"before", before}, {"now", now}});
  return Dump(json, 1);
}

}  // namespace lockstep::bench
