// The arithmetic of the float and hybrid cells, all in float32.
#pragma once

#include <span>
#include <vector>

#include "faults/kernels.h"

namespace lockstep::faults {

// A sum of products, added up in the order of the planted variant.
class Sum {
 public:
  explicit Sum(Bug bug);

  void Add(float a, float b = 1) { terms_.push_back({a, b}); }
  // Returns the total and starts again.
  float Take();

 private:
  struct Term {
    float a, b;
  };
  float Plus(float sum, Term term) const;
  float Pairwise(std::span<const Term> terms) const;
  float InLanes() const;
  float InBlocks() const;

  Bug bug_;
  bool fused_;
  std::vector<Term> terms_;
};

// A row as a matrix meets it: as it is or, in a hybrid mode, as scale * (levels - zero_point).
struct Operand {
  std::span<const float> values;
  bool skipped = false;  // as a zero row
  std::vector<int8_t> levels;
  int zero_point = 0;
  float scale = 0;
};

Operand MakeOperand(std::span<const float> row, Numerics numerics, Bug bug);

float Sigmoid(float v, Bug bug);
float Activate(Activation activation, float v, Bug bug);
// Layer norm, for `count` values.
void Normalize(std::span<float> v, int count, Bug bug);

}  // namespace lockstep::faults
