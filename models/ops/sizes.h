// Questions about sizes that validation shares with those who resize a model.
#pragma once

#include <algorithm>
#include <cstdint>

#include "models/ops/model.h"

namespace lockstep {

// Whether a tensor declared with these sizes, some perhaps unknown, may take the shape.
inline bool Admits(const Shape& declared, const Shape& shape) {
  return std::equal(declared.begin(), declared.end(), shape.begin(), shape.end(),
                    [](int32_t said, int32_t size) { return said == kUnknown || said == size; });
}

// The multiplications in a sequence operator's matrix products. x must have rank 3.
inline int64_t ProductsPerCall(const Model& model) {
  if (model.op == Op::kAdd) return 0;
  int64_t per_row = 0;
  for (int position = 1; position < std::ssize(model.inputs); ++position) {
    const Tensor* input = model.Input(position);
    if (input && input->shape.size() == 2 && !input->is_variable) {
      per_row += ElementCount(input->shape);
    }
  }
  const Shape& x = model.Input(0)->shape;
  return per_row * x[0] * x[1];
}

}  // namespace lockstep
