#include <algorithm>
#include <cmath>

#include "models/ops/binary.h"
#include "models/recipe/expand.h"
#include "models/recipe/operand_values.h"
#include "models/recipe/rules.h"

namespace lockstep {
namespace {

using enum ScalePattern;

// `coarse` is the larger of the inputs' scales.
struct Scales {
  double coarse, fine, y;
};

Scales ShiftPathScales(ScalePattern pattern, double power, Random& random) {
  const int shift = pattern == kEqual     ? 0
                    : pattern == kExtreme ? random.Between(10, 15)
                    : pattern == kFar     ? random.Pick({16, 16, 17, 20, 31})
                                          : random.Between(1, 9);
  return {power, power / PowerOfTwo(shift), power};
}

// `headroom` is the general path's left shift. The output's scale must exceed coarse / 2^(it - 1).
Scales GeneralPathScales(ScalePattern pattern, double power, int headroom, Random& random) {
  const double coarse = power * random.Uniform(1.01, 1.99);
  const double fine = coarse * random.Uniform(0.1, 1);
  const double y = coarse * random.Uniform(0.7, 2.5);
  switch (pattern) {
    case kEqual:
      return {coarse, coarse, coarse};
    case kHalf:
      return {coarse, coarse, 2 * static_cast<double>(static_cast<float>(coarse))};
    case kPot:
    case kNearPot:
      return {power, power / PowerOfTwo(random.Between(0, 3)),
              power * PowerOfTwo(random.Between(0, 2))};
    case kExtreme:
      return {coarse, fine / PowerOfTwo(random.Between(10, 34)), y};
    case kNarrow:
      return {coarse, random.Pick({fine, coarse}), y / PowerOfTwo(random.Between(7, headroom - 2))};
    case kWide:
      return {coarse, fine, y * PowerOfTwo(random.Between(2, headroom == 20 ? 4 : 11))};
    case kDyadic: {
      // Rescaling the finer input ends on ties, and the output is fine enough to show them.
      const double gap = (2 * random.Between(0, 3) + 1) / PowerOfTwo(headroom + 1);
      return {power, power * (1 - gap), power / PowerOfTwo(headroom - random.Between(2, 3))};
    }
    case kMultiples: {
      // Many sums would be ties, were it not for each scale's rounding to float32.
      const int larger = random.Pick({3, 5, 7, 9});
      const double unit = coarse / larger;
      return {coarse, unit * random.Between(1, larger), unit * random.Pick({6, 10, 14})};
    }
    default:
      return {coarse, fine, y};
  }
}

// `full` is the ratio that takes a product of full-size codes to the end of y's range.
Scales ProductScales(ScalePattern pattern, double power, double full, Random& random) {
  const bool powers = pattern == kPot || pattern == kNearPot;
  const double coarse = powers ? power : power * random.Uniform(1.01, 1.99);
  const double fine = powers ? power / 2 : coarse * random.Uniform(0.3, 1);
  const auto with_ratio = [&](double ratio) { return Scales{coarse, fine, coarse * fine / ratio}; };
  const double usual = full * random.Uniform(0.8, 2.5);
  switch (pattern) {
    case kEqual:
      return {usual, usual, usual};
    case kHalf:
      return {power / std::sqrt(2 * full), power / std::sqrt(2 * full), power * power / full};
    case kPot:
    case kNearPot:
      return with_ratio(full * PowerOfTwo(random.Between(0, 4)));
    case kExtreme:
      return {coarse * 0x1p20, fine * 0x1p-30, coarse * fine / usual * 0x1p-10};
    // Small products stay in range, and large ones pass 16 bits. A finer y would do that too, but
    // would put the activations' bounds beyond 32 bits.
    case kNarrow: {
      const double factor =
          std::sqrt(PowerOfTwo(full > 0x1p-10 ? random.Between(-2, 3) : -2) / full);
      return {coarse * factor, fine * factor, coarse * fine / usual};
    }
    case kWide:
      return with_ratio(usual / PowerOfTwo(random.Between(2, 4)));
    default:
      return with_ratio(usual);
  }
}

// The activation's upper bound lies half-way between two codes.
Scales CoarseScales(const Recipe& recipe, Random& random) {
  const bool relu6 = recipe.activation == LOCKSTEP_RELU6;
  if (IsShiftPath(recipe.mode)) {
    return ShiftPathScales(kTypical, relu6 ? 4 : 2, random);
  }
  const double y = (relu6 ? 6 : 1) / (2 * random.Between(0, 30) + 0.5);
  const double coarse = y * random.Uniform(0.4, 0.9);
  if (IsSum(recipe.mode)) return {coarse, coarse * random.Uniform(0.1, 1), y};
  return {coarse, PowerOfTwo(2 - 8 * TypeSize(Info(recipe.mode).values)), y};
}

void Quantize(const Recipe& recipe, Random random, Tensor& a, Tensor& b, Tensor& y) {
  const bool bytes = TypeSize(a.type) == 1;
  const bool ties = recipe.values == ValuePattern::kTies && recipe.scales == kTypical;
  const ScalePattern pattern = ties ? kPot : recipe.scales;
  // Sums then span about twice the activation's range.
  const double power = PowerOfTwo((bytes ? 0 : -8) + random.Between(-6, -5) -
                                  (recipe.activation == LOCKSTEP_RELU_N1_TO_1 ? 2 : 0));
  Scales scales =
      pattern == kCoarse         ? CoarseScales(recipe, random)
      : !IsSum(recipe.mode)      ? ProductScales(pattern, power, bytes ? 0x1p-7 : 0x1p-15, random)
      : IsShiftPath(recipe.mode) ? ShiftPathScales(pattern, 2 * power, random)
                                 : GeneralPathScales(pattern, power, bytes ? 20 : 15, random);
  const bool a_is_coarse = random.OneIn(2) || recipe.binary.same;
  const std::pair<Tensor*, double> assignments[] = {{&a, a_is_coarse ? scales.coarse : scales.fine},
                                                    {&b, a_is_coarse ? scales.fine : scales.coarse},
                                                    {&y, scales.y}};
  for (auto [tensor, scale] : assignments) {
    const Random own = random.Fork(tensor->name);
    if (recipe.binary.pot_flag && tensor == &y) {
      scale *= 1.001;  // just too far from a power of two for the shift path
    } else if (pattern == kNearPot) {
      scale *= DrawNearOne(own.Fork("scale"));
    }
    tensor->scales = {static_cast<float>(scale)};
    tensor->zero_points = {bytes ? DrawZeroPoint(recipe.zeros, a.type, own) : 0};
  }
  // With no code above zero, y would be constant after RELU or for a product of two negatives.
  const bool is_positive = recipe.activation != LOCKSTEP_NONE || !IsSum(recipe.mode);
  if (OpOf(recipe.mode) != Op::kAdd && is_positive && y.zero_point() == RangeOf(y.type).max)
    y.zero_points[0] -= 100;
}

// Gives each unknown dimension another size that still broadcasts.
void Resize(const Recipe& recipe, Random random, Shape& a, Shape& b) {
  const Dimensions& b_dimensions = recipe.binary.same ? recipe.binary.a : recipe.binary.b;
  for (size_t from_right = 1; from_right <= std::max(a.size(), b.size()); ++from_right) {
    const auto at = [&](const Dimensions& of) {
      return from_right <= of.size() ? of[of.size() - from_right] : Dimension{};
    };
    const auto resize = [&](Shape& shape, Dimension own, Dimension other, Random stream) {
      if (!own.unknown) return;
      int32_t& size = shape[shape.size() - from_right];
      if (other.unknown ? own.size != other.size : other.size != 1) {
        // Between broadcasting and not.
        if (own.size == 1 || !other.unknown) size = size == 1 ? other.size : 1;
      } else {
        size = DrawOtherSize(own.size, size, stream);
      }
    };
    resize(a, at(recipe.binary.a), at(b_dimensions), random.Fork(from_right));
    resize(b, at(b_dimensions), at(recipe.binary.a), random.Fork(from_right));
  }
}

Model MakeModel(const Recipe& recipe, Random random) {
  const Type type = Info(recipe.mode).values;
  Tensor a = {"a", type, SizesOf(recipe.binary.a), SignatureOf(recipe.binary.a)};
  Tensor b = {"b", type, SizesOf(recipe.binary.b), SignatureOf(recipe.binary.b)};
  Tensor y = {"y", type};
  if (IsQuantized(recipe.mode)) Quantize(recipe, random.Fork("scales"), a, b, y);
  if (recipe.binary.constant != Side::kNeither) {
    Tensor& constant = recipe.binary.constant == Side::kA ? a : b;
    constant.data =
        OperandValues(recipe, recipe.binary.constant, constant, constant.shape, random.Fork(0))
            .bytes;
  }
  Model model = {
      .op = OpOf(recipe.mode),
      .options = {.activation = recipe.activation,
                  .pot_scale_int16 = recipe.binary.pot_flag || IsShiftPath(recipe.mode)}};
  model.inputs = {model.Add(std::move(a))};
  model.inputs.push_back(recipe.binary.same ? 0 : model.Add(std::move(b)));
  AddOutput(model, std::move(y));
  return model;
}

}  // namespace

Case ExpandBinary(const Recipe& recipe) {
  const Random random = Random(recipe.seed).Fork("add");
  Case test = {.model = MakeModel(recipe, random)};
  if (recipe.binary.in_place != Side::kNeither) {
    test.in_place = recipe.binary.in_place == Side::kA ? binary_input::kA : binary_input::kB;
  }
  Shape shapes[] = {test.model.Input(binary_input::kA)->shape,
                    test.model.Input(binary_input::kB)->shape};
  for (const CallKind kind : recipe.calls) {
    const Random values = random.Fork(test.calls.size());
    if (kind == CallKind::kResize) Resize(recipe, values.Fork("resize"), shapes[0], shapes[1]);
    Call call;
    if (kind != CallKind::kAgain || test.calls.empty()) {
      for (const int index : test.model.FedTensors()) {
        call.writes.push_back(
            {index, OperandValues(recipe, index == 0 ? Side::kA : Side::kB,
                                  test.model.tensors[index], shapes[index], values)});
      }
    } else if (test.in_place != kAbsent) {
      call = test.calls.back();  // the output has replaced an input
    }
    test.calls.push_back(std::move(call));
  }
  return test;
}

}  // namespace lockstep
