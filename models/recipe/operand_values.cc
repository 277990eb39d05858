#include "models/recipe/operand_values.h"

#include <algorithm>
#include <cfloat>
#include <limits>

namespace lockstep {
namespace {

using enum ValuePattern;

// One element's place and its sources of chance.
struct Element {
  // Only a sum shows anything if all of its operands are tiny, or all are huge.
  bool IsLeftPlain() const { return op != Op::kAdd && op != Op::kSub && own.OneIn(2); }
  // Odd, so that 65,536 elements have every value. A large one keeps a short sweep out of a corner.
  int64_t SweepStride() const { return !is_a ? 40503 : op == Op::kAdd ? 1 : 25173; }
  int CancellingSign() const { return op == Op::kSub ? 1 : -1; }

  Op op;
  bool is_a;
  int64_t index;
  Random& own;
  Random& shared;  // draws the same for a and b
};

struct FloatLayout {
  int digits, min_exponent, max_exponent;
  double max;
};
constexpr FloatLayout kSingle = {24, -126, 127, FLT_MAX};
constexpr FloatLayout kHalfFloat = {11, -14, 15, 65504};

double FloatMagnitude(ValuePattern values, const FloatLayout& format, const Element& element) {
  Random& own = element.own;
  const double ulp = PowerOfTwo(1 - format.digits);  // of 1
  const double plain = own.Uniform(0, 5);
  if (values != kTies && element.IsLeftPlain()) return plain;
  switch (values) {
    case kTies:  // b is an odd number of halves of a's last place
      return element.is_a ? 1 + plain / 5 : (own.Between(0, 7) + 0.5) * ulp;
    case kExtremes:
      return own.Pick({format.max, format.max, format.max * (plain / 5),
                       PowerOfTwo(format.max_exponent) * ulp / 2, plain, 0.0});
    case kTiny:
      return PowerOfTwo(format.min_exponent) * own.Pick({plain / 2, plain / 5, ulp, 1.0, 0.0});
    case kSpread: {
      const int centre = element.shared.Between(format.min_exponent + 4, format.max_exponent - 8);
      return plain * PowerOfTwo(centre + own.Between(-format.digits - 2, 4));
    }
    default:
      return plain;
  }
}

double FloatValue(ValuePattern values, const FloatLayout& format, const Element& element) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Random& own = element.own;
  const double ulp = PowerOfTwo(1 - format.digits);
  switch (values) {
    case kNonFinite: {
      const double plain = own.Uniform(-5, 5);
      return own.Pick({kInfinity, -kInfinity, std::numeric_limits<double>::quiet_NaN(), -0.0, plain,
                       plain, plain});
    }
    case kBounds:
      if (element.op == Op::kMul)  // by the factors that a compiler has a short cut for
        return element.is_a ? own.Uniform(-8, 8) : own.Pick({1.0, 1.0, -1.0, 0.0, 0.5, 2.0});
      return element.is_a ? own.Pick({-1, 0, 1, 6}) : own.Pick({0, 0, 1, -1, 4, -4}) * ulp;
    case kCancel: {
      const double value = element.shared.Uniform(-5, 5);
      return element.is_a ? value
                          : element.CancellingSign() * value * (1 + own.Between(-2, 2) * ulp);
    }
    case kSweep: {  // the bit patterns of finite halves, in two orders
      const auto bits = static_cast<uint16_t>(element.index * element.SweepStride());
      return HalfToFloat((bits & 0x7c00) == 0x7c00 ? bits & 0xbfff : bits);
    }
    default:
      const double magnitude = FloatMagnitude(values, format, element);
      return own.Sign() * magnitude;
  }
}

// Uniform over the signed numbers of that many bits.
int64_t DrawBits(Random& random, int bits) {
  return static_cast<int64_t>(random.Next()) >> (64 - bits);
}

// Each half of the word is special on its own, for kernels that carry and compare by halves.
int64_t DrawHalves(Random& random, int bits) {
  const int half = bits / 2;
  const auto draw = [&] {
    const int64_t small = random.Between(-4, 4);
    const int64_t any = DrawBits(random, half);
    const int64_t top = int64_t{1} << (half - 1);
    return random.Pick<int64_t>({0, -1, small, small, top - 1, -top, any});
  };
  const int64_t high = draw();
  return high << half | (draw() & ((int64_t{1} << half) - 1));
}

int64_t IntegerValue(ValuePattern values, const Tensor& tensor, IntegerRange range, int bits,
                     const Element& element) {
  Random& own = element.own;
  const auto [min, max] = range;
  const int64_t zero = tensor.zero_point();
  const bool quantized = !tensor.scales.empty();
  const int64_t any = DrawBits(own, bits) + (tensor.type == LOCKSTEP_UINT8 ? 128 : 0);
  const int64_t small = own.Between(-4, 4);
  switch (values) {
    case kExtremes:
      return own.Pick({min, min, min + 1, max - 1, max, max, zero + small, any});
    case kTiny:
      return element.IsLeftPlain() ? any : zero + small;
    case kHalves:
      return DrawHalves(own, bits);
    case kSpread:
      return zero + DrawBits(own, own.Between(1, bits));
    case kBounds: {  // a is at a bound of some activation, and b moves it a little
      const double bound = own.Pick({-1, 0, 1, 6}) / (quantized ? tensor.scale() : 1.0);
      return zero + (element.is_a ? static_cast<int64_t>(bound) : small);
    }
    case kCancel: {
      const int64_t value = DrawBits(element.shared, element.shared.Between(3, bits - 1));
      return zero + (element.is_a ? value : small / 4 + element.CancellingSign() * value);
    }
    case kSweep: {  // 65,536 elements hold every 8-bit pair, or every 16-bit value
      const int64_t index = element.index;
      const int64_t place = index * element.SweepStride();
      if (bits == 8) return min + (element.is_a ? place : index + index / 256) % 256;
      return place % 65536 - 32768;
    }
    default:  // Plain sums stay in range, and some stay within an activation's bounds.
      if (quantized) return any;
      return element.shared.OneIn(2) ? small : any / 2;
  }
}

}  // namespace

Array OperandValues(const Recipe& recipe, Side side, const Tensor& tensor, const Shape& shape,
                    Random random) {
  Array operand = Array::Zeros(tensor.type, shape);
  Random own = random.Fork(static_cast<uint64_t>(side));
  const FloatLayout& format = tensor.type == LOCKSTEP_FLOAT16 ? kHalfFloat : kSingle;
  const int64_t count = operand.size();
  const IntegerRange range = RangeOf(tensor.type);
  const int bits = 8 * TypeSize(tensor.type);
  const int64_t skip = side == Side::kA ? recipe.binary.skip_a : recipe.binary.skip_b;
  const Op op = OpOf(recipe.mode);
  for (int64_t index = 0; count > 0 && index < skip + count; ++index) {
    const Element element = {op, side == Side::kA, index, own, random};
    const int64_t at = std::max<int64_t>(index - skip, 0);
    if (IsFloat(tensor.type)) {
      operand.Set(at, FloatValue(recipe.values, format, element));
    } else {
      operand.SetInteger(at, IntegerValue(recipe.values, tensor, range, bits, element));
    }
  }
  return operand;
}

}  // namespace lockstep
