#include "models/recipe/recipe_sizes.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/ops/infer.h"
#include "models/ops/size_limits.h"
#include "models/ops/sizes.h"
#include "models/recipe/kind.h"

namespace lockstep {

// A resize adds at most 3 to a size, and kernels loop over the other sizes though one is 0.
double LargestSize(Dimension dimension) {
  return std::max(dimension.size + (dimension.unknown ? 3.0 : 0), 1.0);
}

Shape SizesOf(const Dimensions& dimensions) {
  Shape shape;
  for (const Dimension& dimension : dimensions) shape.push_back(dimension.size);
  return shape;
}

Shape SignatureOf(const Dimensions& dimensions) {
  if (std::ranges::none_of(dimensions, &Dimension::unknown)) return {};
  Shape shape;
  for (const auto& [size, unknown] : dimensions) shape.push_back(unknown ? kUnknown : size);
  return shape;
}

Dimensions Known(const Shape& shape) {
  Dimensions dimensions;
  for (const int32_t size : shape) dimensions.push_back({size});
  return dimensions;
}

Dimension* FromRight(Dimensions& shape, size_t axis) {
  return axis < shape.size() ? &shape[shape.size() - 1 - axis] : nullptr;
}

std::string SizeProblem(const Recipe& recipe) {
  const auto calls = static_cast<double>(recipe.calls.size());
  if (calls < 1 || calls > kMaxCalls) return fmt::format("there must be 1 to {} calls", kMaxCalls);
  const auto [problem, extent, largest_tensor] = KindOf(recipe).measure(recipe);
  if (largest_tensor > kMaxTensorElements) {
    return fmt::format("a tensor would have {:.0f} elements; the limit is {}", largest_tensor,
                       kMaxTensorElements);
  }
  if (3 * largest_tensor * calls > kMaxCaseElements) {
    return fmt::format("the calls would hold about {:.0f} elements; the limit is {}",
                       3 * largest_tensor * calls, kMaxCaseElements);
  }
  if (extent.products * calls > kMaxCaseProducts) {
    return fmt::format("the calls would take {:.0f} multiplications; the limit is {}",
                       extent.products * calls, kMaxCaseProducts);
  }
  return problem;
}

int64_t Work(const Recipe& recipe) {
  return KindOf(recipe).measure(recipe).extent.Work(recipe.calls.size());
}

}  // namespace lockstep
