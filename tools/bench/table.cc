#include "tools/bench/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "tools/bench/peers.h"

namespace lockstep::bench {
namespace {

size_t ColumnWidth(const std::string& target) { return std::max<size_t>(target.size(), 9) + 2; }

std::string Microseconds(const Timing& timing) {
  if (!timing.nanoseconds) return timing.wrong ? "WRONG" : "-";
  const double time = *timing.nanoseconds / 1000;
  return fmt::format("{:.{}f}", time, time < 10 ? 2 : time < 1000 ? 1 : 0);
}

std::string FamilyLines(std::span<const Measurement> measurements) {
  std::string text;
  for (const FamilySpeed& speed : FamilySpeeds(measurements)) {
    text += fmt::format("{:<20}{:>8}{:>15.2f}x{:>8.2f}x\n", speed.family, speed.shapes,
                        speed.geometric_mean, speed.worst);
  }
  if (text.empty()) return text;
  return fmt::format("\n{:<20}{:>8}{:>16}{:>9}\n", "speed", "shapes", "geometric mean", "worst") +
         text;
}

std::string VariantLines(std::span<const Measurement> measurements) {
  std::string text;
  for (const Measurement& variant : measurements) {
    const Timing &with = variant.focus(), &without = variant.plain;
    if (!with.nanoseconds || !without.nanoseconds) continue;
    text += fmt::format("{:<26}{:>7.2f}x{:>14.2f}x{:>10} ->{:>8}\n", variant.workload.name,
                        *with.nanoseconds / *without.nanoseconds,
                        static_cast<double>(variant.multiply_adds) /
                            static_cast<double>(variant.plain_multiply_adds),
                        without.scratch_bytes, with.scratch_bytes);
  }
  if (text.empty()) return text;
  return fmt::format("\n{:<26}{:>8}{:>15}{:>21}\n", "against plain", "time", "multiply-adds",
                     "scratch bytes") +
         text;
}

std::string NoteLines(std::span<const Measurement> measurements) {
  std::set<std::string> versions;
  std::string text;
  for (const Measurement& measurement : measurements) {
    for (const Timing& timing : measurement.timings) {
      if (timing.nanoseconds && timing.is_peer) versions.insert(timing.target + " " + timing.note);
      if (timing.nanoseconds || (!timing.wrong && !timing.is_peer)) continue;
      text += Printable(fmt::format("{} was not timed on {}: {}", timing.target,
                                    measurement.workload.name, timing.note)) +
              "\n";
      if (timing.wrong) {
        text +=
            fmt::format("  replay: lockstep check --target {} --case {}\n",
                        ShellQuote(timing.target), ShellQuote(measurement.workload.source.name));
      }
    }
  }
  for (const std::string& version : versions) text += version + "\n";
  return text.empty() ? text : "\n" + text;
}

}  // namespace

std::optional<double> Speed(const Measurement& measurement) {
  const Timing& focus = measurement.focus();
  const bool with_peers = measurement.timings.back().is_peer;
  double rival = HUGE_VAL;
  for (const Timing& timing : measurement.timings) {
    if (&timing == &focus || timing.is_peer != with_peers) continue;
    rival = std::min(rival, timing.nanoseconds.value_or(HUGE_VAL));
  }
  if (!focus.nanoseconds || std::isinf(rival)) return std::nullopt;
  const double own = *focus.nanoseconds - measurement.call_nanoseconds;
  return own > 0 ? std::optional(rival / own) : std::nullopt;
}

std::vector<FamilySpeed> FamilySpeeds(std::span<const Measurement> measurements) {
  std::vector<FamilySpeed> speeds;
  for (const Measurement& measurement : measurements) {
    const std::string& family = measurement.workload.family;
    const std::optional<double> speed = Speed(measurement);
    if (family.empty() || !speed) continue;
    if (speeds.empty() || speeds.back().family != family) speeds.push_back({family, 0, 1, *speed});
    ++speeds.back().shapes;
    speeds.back().geometric_mean *= *speed;
    speeds.back().worst = std::min(speeds.back().worst, *speed);
  }
  for (FamilySpeed& speed : speeds) {
    speed.geometric_mean = std::pow(speed.geometric_mean, 1.0 / speed.shapes);
  }
  return speeds;
}

Table::Table(const BenchOptions& options, std::span<const Workload> workloads)
    : columns_(options.targets) {
  if (options.peers) columns_.insert(columns_.end(), {kLiteRt, kXnnpack, kOnnx, kOneDnn, kLowered});
  for (const Workload& workload : workloads) {
    name_width_ = std::max(name_width_, Printable(workload.name).size());
  }
}

std::string Table::Header() const {
  std::string text = fmt::format("{:<{}}", "microseconds", name_width_);
  for (const std::string& column : columns_) {
    text += fmt::format("{:>{}}", Printable(column), ColumnWidth(column));
  }
  return text + "    speed  of the limit\n";
}

std::string Table::Row(const Measurement& measurement) const {
  std::string text = fmt::format("{:<{}}", Printable(measurement.workload.name), name_width_);
  for (const std::string& column : columns_) {
    const auto timing = std::ranges::find(measurement.timings, column, &Timing::target);
    text += fmt::format("{:>{}}", timing == measurement.timings.end() ? "-" : Microseconds(*timing),
                        ColumnWidth(column));
  }
  const std::optional<double> speed = Speed(measurement);
  text += fmt::format("{:>9}", speed ? fmt::format("{:.2f}x", *speed) : "-");
  if (measurement.BeatsLimit()) return text + "  not found\n";
  if (const auto time = measurement.focus().nanoseconds; time && measurement.roofline) {
    text += fmt::format("{:>5.0f}% {}", 100 * measurement.roofline->nanoseconds / *time,
                        measurement.roofline->kind);
  }
  return text + "\n";
}

std::string Summary(std::span<const Measurement> measurements) {
  return FamilyLines(measurements) + VariantLines(measurements) + NoteLines(measurements);
}

}  // namespace lockstep::bench
