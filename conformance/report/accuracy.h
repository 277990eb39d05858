// How close a target's right results were, in a mode where they need not be exact.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "conformance/judge/verdict.h"
#include "models/ops/mode.h"

namespace lockstep {

// Medians over the passes, because some case of one short sum always takes up its whole bound.
struct Accuracy {
  // The bound over the largest error of a case. None where only single results are right.
  std::optional<double> margin;
  double error = 0, bias = 0;  // as in Verdict

  bool IsBiased() const;
  // "12x", or "-"
  std::string MarginText() const;
  // "22.6 bits", or "0.29 steps, bias -0.01"
  std::string PrecisionText(Mode mode) const;
};

class AccuracySamples {
 public:
  void Add(const Verdict& verdict);
  // Nothing if no pass had an error.
  std::optional<Accuracy> Measure() const;

 private:
  std::vector<double> bounds_used_, errors_, biases_;
};

// A share of a bound as a report stores it.
double ShortShare(double share);

}  // namespace lockstep
