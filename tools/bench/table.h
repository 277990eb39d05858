// The results of `bench`, as text and as JSON.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tools/bench/measure.h"
#include "tools/bench/stored_run.h"

namespace lockstep::bench {

// How many times faster the last target is than the fastest peer or, if peers were not asked for,
// than the fastest other target.
std::optional<double> Speed(const Measurement& measurement);

struct FamilySpeed {
  std::string family;
  int shapes = 0;
  double geometric_mean = 1, worst = 0;
};
std::vector<FamilySpeed> FamilySpeeds(std::span<const Measurement> measurements);

// Rows are made one by one, so that they can be shown as they are measured.
class Table {
 public:
  Table(const BenchOptions& options, std::span<const Workload> workloads);

  std::string Header() const;
  std::string Row(const Measurement& measurement) const;

 private:
  std::vector<std::string> columns_;
  size_t name_width_ = 0;
};

// Geometric means, the cost of each variant, the peers' versions, and why any time is missing.
std::string Summary(std::span<const Measurement> measurements);

std::string JsonText(std::span<const Measurement> measurements,
                     std::span<const Change> changes = {});

}  // namespace lockstep::bench
