#include "models/recipe/recipe_sizes.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/ops/infer.h"
#include "models/ops/size_limits.h"
#include "models/ops/sizes.h"

namespace lockstep {
namespace {

using Sizes = std::vector<int*>;

// A resize adds at most 3 to a size, and kernels loop over the other sizes though one is 0.
double LargestSize(Dimension dimension) {
  return std::max(dimension.size + (dimension.unknown ? 3.0 : 0), 1.0);
}

struct Measured {
  std::string problem;
  Extent extent;
  double largest_tensor = 0;
};

Measured MeasureAdd(const Recipe& recipe) {
  Dimensions a = recipe.a, b = recipe.same ? recipe.a : recipe.b;
  const size_t rank = std::max(a.size(), b.size());
  if (rank > kMaxRank) return {fmt::format("rank {} is past the limit of {}", rank, kMaxRank)};
  if (!BroadcastShapes(SizesOf(a), SizesOf(b))) {
    return {fmt::format("shapes {} and {} cannot be broadcast", ShapeText(SizesOf(a)),
                        ShapeText(SizesOf(b)))};
  }
  if (recipe.mode == LOCKSTEP_ADD_INT16_SHIFT && a != b)
    return {"int16-shift cannot broadcast, so a and b must be equal"};
  double elements = 1;
  for (size_t axis = 0; axis < rank; ++axis) {
    const auto size = [&](Dimensions& of) {
      return FromRight(of, axis) ? LargestSize(*FromRight(of, axis)) : 1;
    };
    elements *= std::max(size(a), size(b));
  }
  return {.extent = {.values = elements}, .largest_tensor = elements};
}

Measured MeasureSequence(const Recipe& recipe, double gates) {
  if (recipe.inputs < 1 || recipe.cells < 1) return {"i and c must be at least 1"};
  const double cells = std::max(recipe.cells, recipe.backward_cells);
  const double outputs = recipe.outputs > 0 ? recipe.outputs : cells;
  const double widest =
      std::max<double>({1.0 * recipe.inputs, 1.0 * recipe.aux_inputs, cells, outputs});
  if (widest > kMaxRowWidth)
    return {fmt::format("a width of {:.0f} is past the limit of {}", widest, kMaxRowWidth)};
  const auto parts = static_cast<double>(OperatorOf(recipe.mode).cells.size());
  const double inputs = 1.0 * recipe.inputs + recipe.aux_inputs;
  const double rows = std::max(recipe.batch.size, 1) * LargestSize(recipe.steps);
  const double weights = parts * cells * (gates * (inputs + outputs) + recipe.outputs);
  // Each gate has a sum and its activation.
  const double values = rows * parts * (inputs + outputs + 2 * gates * cells);
  return {.extent = {weights, values, rows * weights},
          .largest_tensor = std::max(rows * parts * widest, weights)};
}

Measured Measure(const Recipe& recipe) {
  switch (FamilyOf(recipe.mode)) {
    case Family::kAdd:
      return MeasureAdd(recipe);
    case Family::kRnn:
      return MeasureSequence(recipe, 1);
    case Family::kLstm:
      return MeasureSequence(recipe, 4);
  }
}

std::vector<SizeGroup> AxisGroups() {
  std::vector<SizeGroup> groups;
  for (size_t axis = kMaxRank; axis-- > 0;) {
    groups.emplace_back([axis](Recipe& r) {
      Sizes sizes;
      for (Dimension* dimension : {FromRight(r.a, axis), FromRight(r.b, axis)}) {
        if (dimension && dimension->size != 1) sizes.push_back(&dimension->size);
      }
      return sizes;
    });
  }
  return groups;
}

}  // namespace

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
  const auto [problem, extent, largest_tensor] = Measure(recipe);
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

int64_t Work(const Recipe& recipe) { return Measure(recipe).extent.Work(recipe.calls.size()); }

std::vector<SizeGroup> SizeGroups(const Recipe& recipe) {
  switch (FamilyOf(recipe.mode)) {
    case Family::kAdd:
      return AxisGroups();
    case Family::kRnn:
    case Family::kLstm:
      return {
          [](Recipe& r) { return Sizes{&r.steps.size}; },
          [](Recipe& r) { return Sizes{&r.batch.size}; },
          [](Recipe& r) {
            return r.aux_inputs == r.inputs ? Sizes{&r.inputs, &r.aux_inputs} : Sizes{};
          },
          [](Recipe& r) { return r.aux_inputs > 0 ? Sizes{&r.aux_inputs} : Sizes{}; },
          [](Recipe& r) { return Sizes{&r.inputs}; },
          [](Recipe& r) { return r.backward_cells > 0 ? Sizes{&r.backward_cells} : Sizes{}; },
          [](Recipe& r) { return r.outputs == r.cells ? Sizes{&r.cells, &r.outputs} : Sizes{}; },
          [](Recipe& r) { return r.outputs > 0 ? Sizes{&r.outputs} : Sizes{}; },
          [](Recipe& r) { return Sizes{&r.cells}; }};
  }
}

}  // namespace lockstep
