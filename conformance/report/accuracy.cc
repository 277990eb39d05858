#include "conformance/report/accuracy.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lockstep {
namespace {

double Median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

double ShortShare(double share) { return std::round(share * 1000) / 1000; }

// Rounding to nearest stays far below this, and truncating gives a half.
bool Accuracy::IsBiased() const { return std::fabs(bias) >= std::max(0.1, error / 2); }

std::string Accuracy::MarginText() const {
  return margin ? fmt::format("{:.{}f}x", *margin, *margin < 10 ? 1 : 0) : "-";
}

std::string Accuracy::PrecisionText(Mode mode) const {
  if (!IsQuantized(mode)) return fmt::format("{:.1f} bits", -std::log2(error));
  return fmt::format("{:.2f} steps, bias {:+.2f}", error, std::round(bias * 100) / 100 + 0.0);
}

void AccuracySamples::Add(const Verdict& verdict) {
  if (verdict.status != Status::kPass || verdict.error == 0) return;
  if (const double used = ShortShare(verdict.bound_used); used > 0) bounds_used_.push_back(used);
  errors_.push_back(verdict.error);
  biases_.push_back(verdict.bias);
}

std::optional<Accuracy> AccuracySamples::Measure() const {
  if (errors_.empty()) return std::nullopt;
  Accuracy accuracy = {.error = Median(errors_), .bias = Median(biases_)};
  if (!bounds_used_.empty()) accuracy.margin = 1 / Median(bounds_used_);
  return accuracy;
}

}  // namespace lockstep
