// Quantized ADD, bit for bit as in LiteRT's reference kernel.
#include <algorithm>
#include <cmath>
#include <limits>

#include "optimized/activation.h"
#include "optimized/broadcast.h"
#include "optimized/kernel.h"
#include "optimized/rescale.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

// The activation's bounds as codes of y.
template <typename T>
Range<T> CodeRange(const lockstep_op& op) {
  const auto code = [&y = op.add.y](float bound) {
    const double unbounded = y.zero_point + std::round(double{bound / y.scale});
    return static_cast<T>(std::clamp<double>(unbounded, std::numeric_limits<T>::min(),
                                             std::numeric_limits<T>::max()));
  };
  const Range real = ActivationRange<float>(op.activation, {-kInfinity, kInfinity});
  return {code(real.low), code(real.high)};
}

// The general path: both inputs go to a common finer scale, and their sum to that of y.
template <int kHeadroom>
class RescaledSum {
 public:
  explicit RescaledSum(const lockstep_add& add) {
    const double common = 2.0 * std::max(add.a.scale, add.b.scale);
    a_ = Rescaler(add.a.scale / common);
    b_ = Rescaler(add.b.scale / common);
    y_ = Rescaler(common / (double{1 << kHeadroom} * add.y.scale));
  }

  // The arguments and the result are without their zero points.
  I32 operator()(I32 a, I32 b) const {
    return y_.BelowOne(a_.BelowOne(a << kHeadroom) + b_.BelowOne(b << kHeadroom));
  }

 private:
  Rescaler a_, b_, y_;
};

// The int16 shift path. Any shift from 17 on gives 0.
class ShiftedSum {
 public:
  explicit ShiftedSum(const lockstep_add& add) : a_(Shift(add.a, add.y)), b_(Shift(add.b, add.y)) {}

  I32 operator()(I32 a, I32 b) const { return ShiftAway(a, a_) + ShiftAway(b, b_); }

 private:
  static int Shift(const lockstep_tensor& input, const lockstep_tensor& y) {
    return std::min(NearestExponent(y.scale) - NearestExponent(input.scale), 17);
  }

  int a_, b_;
};

template <typename Sum>
struct Int16Adder {
  using Lanes = I16;
  using Element = int16_t;

  explicit Int16Adder(const lockstep_op& op) : sum(op.add), range(CodeRange<int16_t>(op)) {}

  Lanes operator()(Lanes a, Lanes b) const {
    const auto wide_a = Widen<int32_t>(a);
    const auto wide_b = Widen<int32_t>(b);
    const I16 y = Narrow(sum(wide_a[0], wide_b[0]), sum(wide_a[1], wide_b[1]));
    return Clamp(y, range.low, range.high);
  }

  Sum sum;
  Range<int16_t> range;
};

// 8-bit ADD takes a short cut that is proved right for each vector as it goes.
//
// Before its last rounding, the general path is within 3 units of the common scale of the real
// sum. A linear formula with `bits` fraction bits is within 256 of its own units. So unless the
// formula's fraction is that close to a tie, both round to the same integer. A vector with a lane
// near a tie, typically one in a hundred, takes the general path.
template <typename T>
class ByteAdder {
 public:
  using Lanes = Vector<T>;
  using Element = T;

  explicit ByteAdder(const lockstep_op& op)
      : exact_(op.add),
        a_zero_(op.add.a.zero_point),
        b_zero_(op.add.b.zero_point),
        y_zero_(op.add.y.zero_point - kBias) {
    const Range range = CodeRange<T>(op);
    range_ = {static_cast<int8_t>(range.low - kBias), static_cast<int8_t>(range.high - kBias)};

    // The largest sum must fit 31 bits. Then 3 units of the common scale, each 2^-19 of the larger
    // ratio, are at most 49 of the formula's, and the rounding of y's multiplier is one more.
    const double a_ratio = double{op.add.a.scale} / op.add.y.scale;
    const double b_ratio = double{op.add.b.scale} / op.add.y.scale;
    bits_ = 30 - std::ilogb(255 * (a_ratio + b_ratio) + 130);
    a_factor_ = static_cast<int32_t>(std::lround(std::ldexp(a_ratio, bits_)));
    b_factor_ = static_cast<int32_t>(std::lround(std::ldexp(b_ratio, bits_)));
    const int64_t half = (int64_t{1} << bits_) >> 1;
    addend_ = static_cast<int32_t>((int64_t{y_zero_} << bits_) + half + kMargin -
                                   int64_t{a_factor_} * a_zero_ - int64_t{b_factor_} * b_zero_);
  }

  Lanes operator()(Lanes a, Lanes b) const {
    const auto wide_a = Widen<int32_t>(a);
    const auto wide_b = Widen<int32_t>(b);
    Parts<I32, 4> y;
    I32 least_fraction = Splat<I32>(INT32_MAX);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const I32 sum = wide_a[i] * a_factor_ + wide_b[i] * b_factor_ + addend_;
      least_fraction = Min(least_fraction, sum & ((1 << bits_) - 1));
      y[i] = sum >> bits_;
    }
    I8 codes = Narrow(y[0], y[1], y[2], y[3]);
    if (AnyTrue(least_fraction < 2 * kMargin)) [[unlikely]] {
      codes = Exact(a, b);
    }
    return As<Lanes>(Clamp(codes, range_.low, range_.high)) ^ static_cast<T>(kBias);
  }

 private:
  static constexpr int kBias = std::is_signed_v<T> ? 0 : 128;  // makes the codes of y signed
  static constexpr int kMargin = 320;

  I8 Exact(Lanes a, Lanes b) const {
    const auto wide_a = Widen<int32_t>(a);
    const auto wide_b = Widen<int32_t>(b);
    const auto y = [&](int i) {
      return exact_(wide_a[i] - a_zero_, wide_b[i] - b_zero_) + y_zero_;
    };
    return Narrow(y(0), y(1), y(2), y(3));
  }

  RescaledSum<20> exact_;
  int32_t a_zero_, b_zero_, y_zero_;
  Range<int8_t> range_;
  int bits_;
  int32_t a_factor_, b_factor_, addend_;
};

}  // namespace

void QuantizedAdd(Request& request) {
  switch (request.op.mode) {
    case LOCKSTEP_ADD_UINT8:
      return Perform<AddKernel<ByteAdder<uint8_t>>>(request);
    case LOCKSTEP_ADD_INT8:
      return Perform<AddKernel<ByteAdder<int8_t>>>(request);
    case LOCKSTEP_ADD_INT16:
      return Perform<AddKernel<Int16Adder<RescaledSum<15>>>>(request);
    default:
      return Perform<AddKernel<Int16Adder<ShiftedSum>>>(request);
  }
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
