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

// Whether b has the larger scale. The sums below take that operand, the coarse one, first.
bool Swaps(const lockstep_add& add) { return add.b.scale > add.a.scale; }
const lockstep_tensor& Coarse(const lockstep_add& add) { return Swaps(add) ? add.b : add.a; }
const lockstep_tensor& Fine(const lockstep_add& add) { return Swaps(add) ? add.a : add.b; }

// The general path: both inputs go to a common finer scale, and their sum to that of y.
// The coarse input's ratio is exactly 1/2, so it needs no multiplication.
template <int kHeadroom>
class RescaledSum {
 public:
  explicit RescaledSum(const lockstep_add& add) {
    const double common = 2.0 * Coarse(add).scale;
    fine_ = Rescaler(Fine(add).scale / common);
    y_ = Rescaler(common / (double{1 << kHeadroom} * add.y.scale));
  }

  // The arguments and the result are without their zero points.
  I32 operator()(I32 coarse, I32 fine) const {
    return y_.BelowOne((coarse << (kHeadroom - 1)) + fine_.BelowOne(fine << kHeadroom));
  }

 private:
  Rescaler fine_, y_;
};

// The int16 shift path, in which the coarse input has the scale of y. A shift of 17 gives 0, as
// any longer one does.
class ShiftedSum {
 public:
  explicit ShiftedSum(const lockstep_add& add)
      : shift_(std::min(NearestExponent(add.y.scale) - NearestExponent(Fine(add).scale), 17)) {}

  I32 operator()(I32 coarse, I32 fine) const { return coarse + ShiftAway(fine, shift_); }

 private:
  int shift_;
};

template <typename Sum>
struct Int16Adder {
  using Element = int16_t;

  explicit Int16Adder(const lockstep_op& op)
      : sum(op.add), range(CodeRange<int16_t>(op)), swaps(Swaps(op.add)) {}

  I16 operator()(const int16_t* a, const int16_t* b) const {
    const auto coarse = LoadWide(swaps ? b : a);
    const auto fine = LoadWide(swaps ? a : b);
    return Clamp(Narrow(sum(coarse[0], fine[0]), sum(coarse[1], fine[1])), range.low, range.high);
  }

  Sum sum;
  Range<int16_t> range;
  bool swaps;
};

// 8-bit ADD takes a short cut that is proved right for each vector as it goes.
//
// Before its last rounding, the general path is within 3 units of the common scale of the real
// sum. A linear formula with `bits` fraction bits is off only by the rounding of its two factors.
// So unless the formula's fraction is within that margin of a tie, both round to the same integer.
// A vector with a lane so near a tie takes the general path.
template <typename T>
class ByteAdder {
 public:
  using Element = T;

  explicit ByteAdder(const lockstep_op& op)
      : exact_(op.add),
        swaps_(Swaps(op.add)),
        coarse_zero_(Coarse(op.add).zero_point),
        fine_zero_(Fine(op.add).zero_point),
        y_zero_(op.add.y.zero_point - kBias) {
    const Range range = CodeRange<T>(op);
    range_ = {static_cast<int8_t>(range.low - kBias), static_cast<int8_t>(range.high - kBias)};

    // The largest sum must fit 31 bits.
    const double a_ratio = double{op.add.a.scale} / op.add.y.scale;
    const double b_ratio = double{op.add.b.scale} / op.add.y.scale;
    bits_ = 30 - std::ilogb(255 * (a_ratio + b_ratio) + 130);
    a_factor_ = static_cast<int32_t>(std::lround(std::ldexp(a_ratio, bits_)));
    b_factor_ = static_cast<int32_t>(std::lround(std::ldexp(b_ratio, bits_)));

    // A unit of the common scale is 2^-19 of the larger ratio. The rounding of y's multiplier moves
    // the sum by at most 1, and another 1 makes the bound strict.
    const double general_error = 3 * std::ldexp(std::max(a_ratio, b_ratio), bits_ - 19) + 1;
    margin_ = 1 + static_cast<int32_t>(general_error + FactorError(op.add.a, a_ratio, a_factor_) +
                                       FactorError(op.add.b, b_ratio, b_factor_));
    const int64_t half = (int64_t{1} << bits_) >> 1;
    addend_ = static_cast<int32_t>((int64_t{y_zero_} << bits_) + half + margin_ -
                                   int64_t{a_factor_} * op.add.a.zero_point -
                                   int64_t{b_factor_} * op.add.b.zero_point);
  }

  Vector<T> operator()(const T* a, const T* b) const {
    const auto wide_a = LoadWide(a);
    const auto wide_b = LoadWide(b);
    Parts<I32, 4> y;
    I32 least_fraction = Splat<I32>(INT32_MAX);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const I32 sum = wide_a[i] * a_factor_ + wide_b[i] * b_factor_ + addend_;
      least_fraction = Min(least_fraction, sum & ((1 << bits_) - 1));
      y[i] = sum >> bits_;
    }
    I8 codes = Narrow(y[0], y[1], y[2], y[3]);
    if (AnyTrue(least_fraction < 2 * margin_)) [[unlikely]] {
      codes = Exact(swaps_ ? b : a, swaps_ ? a : b);
    }
    return As<Vector<T>>(Clamp(codes, range_.low, range_.high)) ^ static_cast<T>(kBias);
  }

 private:
  static constexpr int kBias = std::is_signed_v<T> ? 0 : 128;  // makes the codes of y signed

  // The most that an input's term is off, in the formula's units.
  double FactorError(const lockstep_tensor& input, double ratio, int32_t factor) const {
    const int farthest = std::max(input.zero_point - std::numeric_limits<T>::min(),
                                  std::numeric_limits<T>::max() - input.zero_point);
    return farthest * std::abs(std::ldexp(ratio, bits_) - factor);
  }

  [[gnu::noinline]] I8 Exact(const T* coarse, const T* fine) const {
    auto y = LoadWide(coarse);
    const auto wide_fine = LoadWide(fine);
    for (int i = 0; i < 4; ++i)
      y[i] = exact_(y[i] - coarse_zero_, wide_fine[i] - fine_zero_) + y_zero_;
    return Narrow(y[0], y[1], y[2], y[3]);
  }

  RescaledSum<20> exact_;
  bool swaps_;
  int32_t coarse_zero_, fine_zero_, y_zero_;
  Range<int8_t> range_;
  int bits_;
  int32_t a_factor_, b_factor_, margin_, addend_;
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
