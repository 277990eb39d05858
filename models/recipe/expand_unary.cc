#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "models/recipe/expand.h"
#include "models/recipe/operand_values.h"
#include "models/recipe/recipe_sizes.h"

namespace lockstep {
namespace {

// The codes from zero to an end of the type.
double HalfRange(Type type) { return type == LOCKSTEP_INT16 ? 32768 : 128; }

// `usual` is a power of two, and so is what the pattern makes of it, unless it says otherwise.
double PatternScale(const Recipe& recipe, double usual, Random random) {
  using enum ScalePattern;
  const double odd = random.Uniform(0.55, 1.45);
  switch (recipe.scales) {
    case kEqual:
      return usual;
    case kPot:
      return usual * PowerOfTwo(random.Pick({0, 0, 1, 1, -1, 2, -2, -3}));
    case kNearPot:
      return usual * random.Pick({1, 2}) * DrawNearOne(random.Fork("near"));
    case kNarrow:
      return usual * odd /
             PowerOfTwo(random.Between(2, TypeSize(Info(recipe.mode).values) == 1 ? 6 : 10));
    case kWide:
      return usual * odd * PowerOfTwo(random.Between(1, 4));
    case kExtreme:
      return usual * odd * PowerOfTwo(random.Pick({-60, -20, 20, 60}));
    default:
      return recipe.values == ValuePattern::kTies && random.OneIn(2) ? 2 * usual : usual * odd;
  }
}

void QuantizeUnary(const Recipe& recipe, Tensor& tensor, double scale, Random random) {
  tensor.scales.push_back(static_cast<float>(scale));
  tensor.zero_points.push_back(TypeSize(tensor.type) == 1 ? DrawZeroPoint(recipe.zeros, tensor.type,
                                                                          random.Fork(tensor.name))
                                                          : 0);
}

void QuantizeActivation(const Recipe& recipe, Tensor& a, Tensor& y, Random random) {
  const bool bytes = TypeSize(a.type) == 1, logistic = OpOf(recipe.mode) == Op::kLogistic;
  // So coarse that only a few codes lie where the function is not flat.
  const double coarse =
      bytes ? PowerOfTwo(random.Between(1, 5)) * random.Uniform(1, 2) : random.Uniform(0.5, 5.3);
  const double usual = PatternScale(recipe, 8 / HalfRange(a.type), random.Fork("scale"));
  QuantizeUnary(recipe, a, recipe.scales == ScalePattern::kCoarse ? coarse : usual, random);
  y.scales = {static_cast<float>(1 / HalfRange(y.type) / (bytes && logistic ? 2 : 1))};
  y.zero_points = {!bytes ? 0 : RangeOf(y.type).min + (logistic ? 0 : 128)};
  if (recipe.scales != ScalePattern::kUnlike) return;
  y.zero_points[0] += random.Between(1, 60);
  if (!logistic) y.scales[0] *= static_cast<float>(random.Uniform(0.5, 2));
}

// The pattern gives y its range, relative to that of a.
void QuantizeBothSides(const Recipe& recipe, Tensor& a, Tensor& y, Random random) {
  using enum ScalePattern;
  const double range = recipe.scales == kPot ? 1 : random.Uniform(1, 8);
  QuantizeUnary(recipe, a, range / HalfRange(a.type), random);
  const double usual = a.scale() * HalfRange(a.type) / HalfRange(y.type);
  constexpr double kNearly = 1 + 0x1p-7;  // one step at the ends of 8 bits
  QuantizeUnary(recipe, y,
                recipe.scales == kExtreme   ? 64 * usual
                : recipe.scales == kNearPot ? kNearly * usual
                                            : PatternScale(recipe, usual, random.Fork("scale")),
                random);
  // Between int8 and uint8, converters only move the codes by 128, and kernels know that.
  const bool moves = TypeSize(a.type) == 1 && TypeSize(y.type) == 1 && a.type != y.type &&
                     recipe.zeros == ZeroPattern::kTypical;
  if (moves && (recipe.scales == kEqual || recipe.scales == kNearPot))
    y.zero_points = {a.zero_point() - RangeOf(a.type).min + RangeOf(y.type).min};
}

void QuantizeConversion(const Recipe& recipe, Tensor& a, Tensor& y, Random random) {
  if (!IsFloat(a.type) && !IsFloat(y.type)) return QuantizeBothSides(recipe, a, y, random);
  Tensor& codes = IsFloat(a.type) ? y : a;
  const int axis = recipe.unary.channel_axis;
  for (int channel = 0; channel < (axis < 0 ? 1 : a.shape[axis]); ++channel) {
    const Random own = random.Fork(channel);
    QuantizeUnary(recipe, codes, PatternScale(recipe, 2 / HalfRange(codes.type), own.Fork("scale")),
                  own);
  }
  codes.channel_axis = std::max(axis, 0);
}

// One input of QUANTIZE, in steps from the lowest code.
double StepsOf(ValuePattern values, double codes, int64_t index, Random& random) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const double any = random.Uniform(-0.1, 1.1) * codes;
  switch (values) {
    case ValuePattern::kTies:
      return std::floor(any) + 0.5;
    case ValuePattern::kSweep:
      return static_cast<double>(index % static_cast<int64_t>(codes)) + random.Uniform(-0.5, 0.5);
    case ValuePattern::kExtremes:
      return random.Pick({-0.6, -0.5, 0.0, codes - 1, codes - 0.5, codes, any});
    case ValuePattern::kSpread: {  // past 16 bits, and up to where 32 end
      const double size = PowerOfTwo(random.Between(0, 30));
      return random.OneIn(2) ? any : size * random.Uniform(-1, 1);
    }
    case ValuePattern::kNonFinite:
      return random.OneIn(4) ? random.Pick({kInfinity, -kInfinity, double{NAN}, 3e9}) : any;
    default:
      return any;
  }
}

Array RealsToQuantize(const Recipe& recipe, const Tensor& y, const Shape& shape, Random random) {
  Array reals = Array::Zeros(LOCKSTEP_FLOAT32, shape);
  const int64_t run =
      y.is_per_channel() ? ElementCount(Shape(shape.begin() + y.channel_axis + 1, shape.end())) : 1;
  for (int64_t at = 0; at < reals.size(); ++at) {
    const int64_t index = at + recipe.binary.skip_a, channel = at / run % std::ssize(y.scales);
    Random own = random.Fork(index);
    const double steps =
        recipe.values == ValuePattern::kTiny
            ? own.Uniform(-2, 2)
            : StepsOf(recipe.values, 2 * HalfRange(y.type), index, own) +
                  static_cast<double>(RangeOf(y.type).min - y.zero_points[channel]);
    auto bits = std::bit_cast<uint32_t>(static_cast<float>(steps * y.scales[channel]));
    // Beside a tie, dividing and multiplying by the inverse part ways.
    if (recipe.values == ValuePattern::kTies) bits += own.Pick({0, 0, 1, -1});
    reals.As<uint32_t>()[at] = bits;
  }
  return reals;
}

}  // namespace

Case ExpandUnary(const Recipe& recipe) {
  const Random random = Random(recipe.seed).Fork("unary");
  const Op op = OpOf(recipe.mode);
  const Type named = Info(recipe.mode).values;
  Tensor a = {"a", op == Op::kQuantize ? kFromTypes[static_cast<int>(recipe.unary.from)] : named,
              SizesOf(recipe.binary.a), SignatureOf(recipe.binary.a)};
  Tensor y = {"y", op == Op::kDequantize ? LOCKSTEP_FLOAT32 : named};
  if (IsQuantized(recipe.mode))
    (IsActivation(recipe.mode) ? QuantizeActivation : QuantizeConversion)(recipe, a, y,
                                                                          random.Fork("scales"));
  const auto values = [&](const Shape& shape, Random own) {
    return op == Op::kQuantize && IsFloat(a.type) ? RealsToQuantize(recipe, y, shape, own)
                                                  : OperandValues(recipe, Side::kA, a, shape, own);
  };
  if (recipe.binary.constant == Side::kA) a.data = values(a.shape, random.Fork(0)).bytes;
  Case test = {.model = {.op = op}};
  test.model.inputs = {test.model.Add(a)};
  AddOutput(test.model, y);
  Shape shape = a.shape;
  for (const CallKind kind : recipe.calls) {
    const Random own = random.Fork(test.calls.size());
    if (kind == CallKind::kResize) DrawOtherSizes(recipe.binary.a, own.Fork("resize"), shape);
    const bool writes = !a.data && (kind != CallKind::kAgain || test.calls.empty());
    test.calls.push_back(writes ? Call{.writes = {{0, values(shape, own)}}} : Call());
  }
  return test;
}

}  // namespace lockstep
