#include "conformance/explore/kernel_sizes.h"

#include <algorithm>

#include "models/ops/infer.h"
#include "models/recipe/recipe_sizes.h"

namespace lockstep {
namespace {

constexpr int kRealWidths[] = {8,   10,  12,  16,  20,  24,  28,  32,  40,  48,  50,  56,
                               64,  72,  80,  96,  100, 112, 120, 128, 144, 160, 192, 200,
                               224, 256, 257, 320, 384, 400, 512, 640, 768, 1024};
constexpr int kRealCounts[] = {1, 2, 4, 3, 8, 16, 1, 6, 32, 5, 10, 12, 7, 24, 28, 49, 64};

static_assert(std::size(kRealWidths) * std::size(kRealCounts) == kRealSizes);

template <size_t axis>
int AxisSize(const Recipe& recipe) {
  int size = 1;
  for (const Dimensions* shape : {&recipe.binary.a, &recipe.binary.b}) {
    if (axis < shape->size() && shape->rbegin()[axis].size != 1) size = shape->rbegin()[axis].size;
  }
  return size;
}

// An operand that is repeated along the axis stays so.
template <size_t axis>
void SetAxis(Recipe& recipe, int size) {
  const int old = AxisSize<axis>(recipe);
  for (Dimensions* shape : {&recipe.binary.a, &recipe.binary.b}) {
    Dimension* const dimension = FromRight(*shape, axis);
    if (dimension && dimension->size == old) dimension->size = size;
  }
}

int Elements(const Recipe& recipe) {
  const BinaryWords& words = recipe.binary;
  return static_cast<int>(ElementCount(*BroadcastShapes(SizesOf(words.a), SizesOf(words.b))));
}

void SetElements(Recipe& recipe, int count) {
  const int elements = Elements(recipe), rows = elements / std::max(AxisSize<0>(recipe), 1);
  if (rows > 0 && count % rows == 0 && !recipe.binary.a.empty())
    return SetAxis<0>(recipe, count / rows);
  for (Dimensions* shape : {&recipe.binary.a, &recipe.binary.b}) {
    if (ElementCount(SizesOf(*shape)) == 1 && (elements > 1 || shape == &recipe.binary.b)) continue;
    for (Dimension& dimension : *shape) dimension.size = 1;
    if (shape->empty()) shape->emplace_back();
    shape->back().size = count;
  }
}

template <int LayerWords::* member>
constexpr KernelSize kWidth = {[](const Recipe& r) { return r.layer.*member; },
                               [](Recipe& r, int size) { r.layer.*member = size; }, true};

template <Dimension LayerWords::* member>
constexpr KernelSize kCount = {[](const Recipe& r) { return (r.layer.*member).size; },
                               [](Recipe& r, int size) { (r.layer.*member).size = size; }, false};

constexpr KernelSize kOfElementwise[] = {{AxisSize<0>, SetAxis<0>, true},
                                         {AxisSize<1>, SetAxis<1>, false},
                                         {AxisSize<2>, SetAxis<2>, false},
                                         {AxisSize<3>, SetAxis<3>, false},
                                         {Elements, SetElements, true}};
constexpr KernelSize kOfDense[] = {
    kWidth<&LayerWords::cells>,
    {[](const Recipe& r) { return static_cast<int>(ElementCount(SizesOf(r.dense.rows))); },
     [](Recipe& r, int size) {
       for (Dimension& dimension : r.dense.rows) dimension.size = 1;
       if (r.dense.rows.empty()) r.dense.rows.emplace_back();
       r.dense.rows.back().size = size;
     },
     false},
    kWidth<&LayerWords::inputs>};
constexpr KernelSize kOfLayer[] = {
    kWidth<&LayerWords::cells>,
    kCount<&LayerWords::batch>,
    kWidth<&LayerWords::inputs>,
    kCount<&LayerWords::steps>,
    {[](const Recipe& r) { return r.layer.outputs > 0 ? r.layer.outputs : r.layer.cells; },
     [](Recipe& r, int size) { (r.layer.outputs > 0 ? r.layer.outputs : r.layer.cells) = size; },
     true}};

}  // namespace

std::span<const KernelSize> KernelSizesOf(Mode mode) {
  using Sizes = std::span<const KernelSize>;
  return ForKindOf(mode, Sizes(kOfElementwise), Sizes(kOfElementwise), Sizes(kOfDense),
                   Sizes(kOfLayer));
}

// The earlier ones are the more common, and cost less.
int RealSize(const KernelSize& size, Random& random) {
  const std::span<const int> sizes =
      size.is_width ? std::span<const int>(kRealWidths) : kRealCounts;
  const int last = static_cast<int>(sizes.size()) - 1, one = random.Between(0, last);
  return sizes[std::min(one, random.Between(0, last))];
}

Recipe WithRealSizes(Recipe recipe, int number, Random& random) {
  constexpr int kWidths = std::size(kRealWidths);
  const std::span<const KernelSize> sizes = KernelSizesOf(recipe.mode);
  const int width = kRealWidths[number % kWidths];
  for (const KernelSize& size : sizes.subspan(2)) {
    const bool as_wide = size.is_width && random.OneIn(4);
    if (random.OneIn(3)) continue;
    size.set(recipe, as_wide ? width : RealSize(size, random));
  }
  sizes[0].set(recipe, width);
  sizes[1].set(recipe, kRealCounts[number / kWidths % std::size(kRealCounts)]);
  return recipe;
}

}  // namespace lockstep
