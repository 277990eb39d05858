// Quantized ADD and SUB, bit for bit as in LiteRT's reference kernel.
#include <algorithm>
#include <cmath>
#include <limits>

#include "optimized/activation.h"
#include "optimized/broadcast.h"
#include "optimized/kernel.h"
#include "optimized/linear_sum.h"
#include "optimized/rescale.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

// Whether b has the larger scale. The sums below take that operand, the coarse one, first.
bool Swaps(const lockstep_add& add) { return add.b.scale > add.a.scale; }
const lockstep_tensor& Coarse(const lockstep_add& add) { return Swaps(add) ? add.b : add.a; }
const lockstep_tensor& Fine(const lockstep_add& add) { return Swaps(add) ? add.a : add.b; }

// The general path: both inputs go to a common finer scale, and their sum to that of y.
// The coarse input's ratio is exactly 1/2, so it needs no multiplication.
// SUB gives it -b, but LiteRT rounds b itself, which is not the same at a tie.
template <int kHeadroom, Op kOp>
class RescaledSum {
 public:
  explicit RescaledSum(const lockstep_add& add) : fine_is_b_(Swaps(add) ? 0 : -1) {
    const double common = 2.0 * Coarse(add).scale;
    fine_ = Rescaler(Fine(add).scale / common);
    y_ = Rescaler(common / (double{1 << kHeadroom} * add.y.scale));
  }

  // The arguments and the result are without their zero points.
  I32 operator()(I32 coarse, I32 fine) const {
    const auto flip = [&](I32 v) { return kOp == Op::kSub ? (v ^ fine_is_b_) - fine_is_b_ : v; };
    return y_.BelowOne((coarse << (kHeadroom - 1)) + flip(fine_.BelowOne(flip(fine) << kHeadroom)));
  }

 private:
  Rescaler fine_, y_;
  int32_t fine_is_b_;  // a mask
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

template <typename Sum, Op kOp>
struct Int16Adder {
  using Element = int16_t;

  explicit Int16Adder(const lockstep_op& op)
      : sum(op.add), range(CodeRange<int16_t>(op.activation, op.add.y)), swaps(Swaps(op.add)) {}

  I16 operator()(const int16_t* a, const int16_t* b) const {
    auto coarse = LoadWide(swaps ? b : a), fine = LoadWide(swaps ? a : b);
    if constexpr (kOp == Op::kSub) {
      const int32_t sign = swaps ? -1 : 1;
      for (int half = 0; half < 2; ++half) coarse[half] *= sign, fine[half] *= -sign;
    }
    return Clamp(Narrow(sum(coarse[0], fine[0]), sum(coarse[1], fine[1])), range.low, range.high);
  }

  Sum sum;
  Range<int16_t> range;
  bool swaps;
};

// 8-bit ADD takes the general path only for a vector in which the linear formula leaves a doubt.
// Scales such as 1/2 make real ties common. If trying all 65,536 pairs shows that every doubt is a
// tie that goes away from zero, the general path is never needed.
template <typename T, Op kOp>
class ByteAdder {
 public:
  using Element = T;

  explicit ByteAdder(const lockstep_op& op)
      : exact_(op.add),
        swaps_(Swaps(op.add)),
        a_(Signed(op.add.a)),
        b_{op.add.b.scale, Signed(op.add.b).zero_point ^ kNegation},
        y_(Signed(op.add.y)),
        linear_(a_, b_, y_) {
    const Range range = CodeRange<T>(op.activation, op.add.y);
    range_ = {static_cast<int8_t>(range.low - kBias), static_cast<int8_t>(range.high - kBias)};
    if (op.add.y.count < kWorthAProof) return;
    doubts_are_ties_ = DoubtsAreCommonTies();
    if (!doubts_are_ties_) NarrowMargin();
  }

  // Calls `loop` with the function of two vectors, so that each choice is made once.
  template <typename Loop>
  void WithFunction(Loop loop) const {
    const auto with_sum = [&](auto sum) {
      const auto add = [=](const T* a, const T* b) {
        return sum(Rebiased(LoadAs<I8>(a)), Rebiased(LoadAs<I8>(b)) ^ kNegation);
      };
      if (range_.low == INT8_MIN && range_.high == INT8_MAX) {
        return loop([=](const T* a, const T* b) { return Rebiased(add(a, b)); });
      }
      loop([add, range = range_](const T* a, const T* b) {
        return Rebiased(Clamp(add(a, b), range.low, range.high));
      });
    };
    if (doubts_are_ties_) {
      return with_sum(
          [linear = linear_](I8 a, I8 b) { return linear.RoundedAsTies(linear(a, b)); });
    }
    with_sum([this, linear = linear_](I8 a, I8 b) {
      const LinearSum::Estimate sum = linear(a, b);
      if (LinearSum::InDoubt(sum)) [[unlikely]] {
        return Exact(a, b);
      }
      return LinearSum::Rounded(sum);
    });
  }

 private:
  static constexpr int kBias = std::is_signed_v<T> ? 0 : 128;    // makes the codes signed
  static constexpr int8_t kNegation = kOp == Op::kSub ? -1 : 0;  // ~b - ~z is z - b
  static constexpr int kWorthAProof = 512;                       // elements

  static I8 Rebiased(I8 codes) { return codes ^ static_cast<int8_t>(kBias); }
  static Codes Signed(const lockstep_tensor& t) { return {t.scale, t.zero_point - kBias}; }

  [[gnu::noinline]] I8 Exact(I8 a, I8 b) const {
    auto wide_a = Widen<int32_t>(a), wide_b = Widen<int32_t>(b);
    for (int i = 0; i < 4; ++i) wide_a[i] -= a_.zero_point, wide_b[i] -= b_.zero_point;
    if (swaps_) std::swap(wide_a, wide_b);
    const auto y = [&](int i) { return exact_(wide_a[i], wide_b[i]) + y_.zero_point; };
    return Narrow(y(0), y(1), y(2), y(3));
  }

  // Goes through all pairs of codes, and calls `holds` for each vector that has one in doubt.
  template <typename Holds>
  bool HoldsInEveryDoubt(Holds holds) const {
    I8 b;
    for (int lane = 0; lane < kVectorBytes; ++lane) b[lane] = static_cast<int8_t>(lane);
    for (int pair = 0; pair < 256 * 256; pair += kVectorBytes, b += kVectorBytes) {
      const I8 a = Splat<I8>(static_cast<int8_t>(pair / 256));
      if (LinearSum::InDoubt(linear_(a, b)) && !holds(a, b)) return false;
    }
    return true;
  }

  bool DoubtsAreCommonTies() const {
    constexpr int kFewestVectors = 64;  // For fewer, the test costs less than the correction.
    int doubts = 0;
    const auto are_ties = [&](I8 a, I8 b) {
      ++doubts;
      return !AnyTrue(linear_.RoundedAsTies(linear_(a, b)) != Exact(a, b));
    };
    return HoldsInEveryDoubt(are_ties) && doubts >= kFewestVectors;
  }

  // The margin allows for the worst, so half of it often holds every pair that is really wrong.
  void NarrowMargin() {
    LinearSum narrower = linear_;
    const auto is_right = [&](I8 a, I8 b) {
      const LinearSum::Estimate sum = narrower(a, b);
      return !AnyTrue((LinearSum::Rounded(sum) != Exact(a, b)) & ~LinearSum::Doubts(sum));
    };
    while (narrower.HalveMargin() && HoldsInEveryDoubt(is_right)) linear_ = narrower;
  }

  RescaledSum<20, kOp> exact_;
  bool swaps_, doubts_are_ties_ = false;
  Codes a_, b_, y_;
  LinearSum linear_;
  Range<int8_t> range_;
};

template <Op kOp>
void PerformSum(Request& request) {
  const lockstep_type type = request.op.add.y.type;
  if (type == LOCKSTEP_UINT8) return Perform<BinaryKernel<ByteAdder<uint8_t, kOp>>>(request);
  if (type == LOCKSTEP_INT8) return Perform<BinaryKernel<ByteAdder<int8_t, kOp>>>(request);
  if (IsShiftPath(request.op.mode))
    return Perform<BinaryKernel<Int16Adder<ShiftedSum, kOp>>>(request);
  Perform<BinaryKernel<Int16Adder<RescaledSum<15, kOp>, kOp>>>(request);
}

}  // namespace

void QuantizedAdd(Request& request) {
  OpOf(request.op.mode) == Op::kAdd ? PerformSum<Op::kAdd>(request) : PerformSum<Op::kSub>(request);
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
