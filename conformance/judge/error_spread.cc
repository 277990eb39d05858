#include "conformance/judge/error_spread.h"

#include <fmt/core.h>

namespace lockstep {

void ErrorSpread::Add(Position position, double y, Interval bound) {
  ++count_;
  if (bound.noise == 0) return;
  const double error = y - std::clamp(y, bound.low, bound.high), deviations = error / bound.noise;
  squares_ += deviations * deviations;
  upward_ += deviations;
  outward_ += bound.middle() < 0 ? -deviations : deviations;
  if (std::fabs(deviations) > worst_.deviations)
    worst_ = {position, y, bound.middle(), std::fabs(error), std::fabs(deviations)};
}

std::string ErrorSpread::Excess(int width) const {
  if (count_ == 0) return "";
  const double chance = kDeviations / std::sqrt(width);
  const auto biased = [&](double sum, const char* above, const char* below) {
    return fmt::format(
        "the errors lean {}: their mean is {:.2g} deviations, and the limit is {:.2g}",
        sum > 0 ? above : below, std::fabs(sum) / count_, chance);
  };
  if (std::fabs(outward_) > chance * count_)
    return biased(outward_, "away from zero", "toward zero");
  if (std::fabs(upward_) > chance * count_) return biased(upward_, "upward", "downward");
  const double spread = std::sqrt(squares_ / count_);
  if (spread <= 1 + chance) return "";
  return fmt::format(
      "the errors are larger than rounding explains: their root mean square is {:.2g} deviations, "
      "and the limit is {:.2g}",
      spread, 1 + chance);
}

}  // namespace lockstep
