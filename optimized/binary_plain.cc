// ADD, SUB and MUL of floats and of integers without quantization.
#include <limits>

#include "optimized/activation.h"
#include "optimized/broadcast.h"
#include "optimized/kernel.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

// Integers wrap before the clamp, and infinite floats become the largest finite ones.
template <typename T, Op kOp = Op::kAdd>
struct PlainAdder {
  using Element = T;

  explicit PlainAdder(const lockstep_op& op)
      : range(ActivationRange<T>(
            op.activation, {std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()})) {}
  Vector<T> operator()(const T* a, const T* b) const {
    const Vector<T> x = Load(a), z = Load(b);
    return Clamp(kOp == Op::kAdd ? x + z : kOp == Op::kSub ? x - z : x * z, range.low, range.high);
  }

  Range<T> range;
};

// float32 has more than twice the digits of float16, so rounding the sum twice does no harm.
// The bounds are float16 values, so they may be applied before the second rounding.
struct HalfAdder {
  using Element = uint16_t;

  explicit HalfAdder(const lockstep_op& op)
      : range(ActivationRange<float>(op.activation, {-65504, 65504})) {}
  Halves operator()(const uint16_t* a, const uint16_t* b) const {
    const F32 sum = FromHalves(LoadAs<Halves>(a)) + FromHalves(LoadAs<Halves>(b));
    return ToHalves(Clamp(sum, range.low, range.high));
  }

  Range<float> range;
};

}  // namespace

void PlainBinary(Request& request) {
  switch (request.op.mode) {
    case LOCKSTEP_ADD_FLOAT32:
      return Perform<BinaryKernel<PlainAdder<float>>>(request);
    case LOCKSTEP_ADD_FLOAT16:
      return Perform<BinaryKernel<HalfAdder>>(request);
    case LOCKSTEP_ADD_INT32:
      return Perform<BinaryKernel<PlainAdder<int32_t>>>(request);
    case LOCKSTEP_ADD_INT64:
      return Perform<BinaryKernel<PlainAdder<int64_t>>>(request);
    case LOCKSTEP_SUB_FLOAT32:
      return Perform<BinaryKernel<PlainAdder<float, Op::kSub>>>(request);
    case LOCKSTEP_SUB_INT32:
      return Perform<BinaryKernel<PlainAdder<int32_t, Op::kSub>>>(request);
    case LOCKSTEP_MUL_FLOAT32:
      return Perform<BinaryKernel<PlainAdder<float, Op::kMul>>>(request);
    case LOCKSTEP_MUL_INT32:
      return Perform<BinaryKernel<PlainAdder<int32_t, Op::kMul>>>(request);
    default:
      return Perform<BinaryKernel<PlainAdder<int16_t>>>(request);
  }
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
