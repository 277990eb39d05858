// Bounds on a weight matrix times a row, float or hybrid.
#pragma once

#include <span>

#include "conformance/judge/interval.h"
#include "models/ops/mode.h"

namespace lockstep {

// A row as a matrix meets it: the values or, in a hybrid mode, the levels and their step.
struct RowBounds {
  RowBounds(Mode mode, IntervalMath& math, Intervals row);

  std::vector<double> middles, radii, noises;
  Interval step;
};

class WeightMatrix {
 public:
  WeightMatrix(Mode mode, const IntervalMath& math, const lockstep_tensor& weights,
               const float* row_scales = nullptr);

  // Adds the terms of each row's product to that row's sum.
  void AddProducts(const IntervalMath& math, const RowBounds& row, std::span<Sum> sums) const;
  // For the statistical bound, once the sums have all their terms.
  void CountAbsorbed(const IntervalMath& math, const RowBounds& row, std::span<Sum> sums) const;

 private:
  std::vector<float> panels_;        // of a few rows each, column by column
  double flushed_below_ = 0;         // 0 if no weight may count as zero
  std::vector<double> alike_pairs_;  // by row; empty but for the statistical bound of float weights
  std::vector<double> hybrid_scales_;  // by row; empty for float weights
};

}  // namespace lockstep
