// How large a model is, and how much work.
#pragma once

#include <algorithm>
#include <cstdint>

#include "models/ops/case.h"
#include "models/ops/operator.h"

namespace lockstep {

// Whether a tensor declared with these sizes, some perhaps unknown, may take the shape.
inline bool Admits(const Shape& declared, const Shape& shape) {
  return std::equal(declared.begin(), declared.end(), shape.begin(), shape.end(),
                    [](int32_t said, int32_t size) { return said == kUnknown || said == size; });
}

inline size_t ByteCount(const Tensor& tensor) {
  return ElementCount(tensor.shape) * TypeSize(tensor.type);
}

// The elements of all the model's tensors.
inline int64_t ElementCount(const Model& model) {
  int64_t count = 0;
  for (const Tensor& tensor : model.tensors) count += ElementCount(tensor.shape);
  return count;
}

// The multiplications of a valid model: each matrix of weights meets each row of the first input.
inline int64_t ProductsPerCall(const Model& model) {
  int64_t per_row = 0;
  for (const int position : PositionsOf(model.op, InputRole::kWeight)) {
    const Tensor* input = model.Input(position);
    if (input && input->shape.size() == 2) per_row += ElementCount(input->shape);
  }
  const Shape& x = model.Input(0)->shape;
  if (per_row == 0) return 0;
  if (model.op == Op::kFc) return ElementCount(x) * model.Input(1)->shape[0];
  return per_row * ElementCount(Shape(x.begin(), x.end() - 1));
}

// About the bytes that a valid case takes in a device's arena, without the port's own memory. Its
// constants, its states and every value that it writes lie there at once, each between guards.
int64_t Footprint(const Case& test);

// How much there is to one call. In doubles, since a recipe may ask for any size.
struct Extent {
  double weights = 0, values = 0;  // elements that stay, and elements that every call makes anew
  double products = 0;

  // About what it costs to make, run and judge that many calls, in multiply-adds.
  int64_t Work(size_t calls) const {
    return static_cast<int64_t>(std::min(3 * weights + (10 * values + products) * calls, 0x1p62));
  }
};

inline int64_t Work(const Case& test) {
  Extent extent = {.products = static_cast<double>(ProductsPerCall(test.model))};
  for (const Tensor& tensor : test.model.tensors) {
    (tensor.data ? extent.weights : extent.values) +=
        static_cast<double>(ElementCount(tensor.shape));
  }
  return extent.Work(test.calls.size());
}

}  // namespace lockstep
