// The instruction set that this file is being compiled for. Each one provides:
//
//   MulAdd(a, b, c)       a * b + c, fused
//   Divide(a, b)          within one unit in the last place, for 1 <= b < 2^100
//   Min, Max              of F32, where a NaN in the second operand survives, and of I64
//   FromHalves, ToHalves  float16 conversions, to nearest even
//   AnyTrue(mask)         whether a comparison held in any lane
//   MulHigh(a, b)         a * b / 2^15 or / 2^31, ties upward; not both may be the lowest value
//   ShiftAway(a, n)       a / 2^n, ties away from zero, for 0 <= n < 32
//   Narrow(...)           the lanes of several vectors, in order, saturated into one
//   LoadWide(from)        one vector of 8-bit or 16-bit integers, as Parts of I32
//   Gather(table, index)  table[index] in each lane
//   Broadcast(x)          one float in every lane, in the form that MulAdd takes best
//   kFloatTile            the largest tile of a float product
//   Dot                   exact 8-bit products, in which each 32-bit lane of w holds four weights
//                         of one output. Encode turns a vector of x into kLanes Operands, and
//                         returns lanes whose total must be added to every output. Broadcast makes
//                         a Factor of one Operand, and Step adds its four products to a Sum. From
//                         and Total turn one lane per output into a Sum and back. kTile is the
//                         largest tile.
#pragma once

#include LOCKSTEP_ISA_HEADER  // IWYU pragma: export

namespace lockstep::optimized::LOCKSTEP_ISA {

// A NaN stays a NaN.
template <typename V>
V Clamp(V value, Lane<V> low, Lane<V> high) {
  return Min(Splat<V>(high), Max(Splat<V>(low), value));
}

// Combines all lanes, and gives the result in each of them.
template <typename V, typename Combine>
V Reduce(V a, Combine combine) {
  if constexpr (kLanes == 8) {
    a = combine(a, __builtin_shufflevector(a, a, 4, 5, 6, 7, 0, 1, 2, 3));
    a = combine(a, __builtin_shufflevector(a, a, 2, 3, 0, 1, 6, 7, 4, 5));
    return combine(a, __builtin_shufflevector(a, a, 1, 0, 3, 2, 5, 4, 7, 6));
  } else {
    a = combine(a, __builtin_shufflevector(a, a, 2, 3, 0, 1));
    return combine(a, __builtin_shufflevector(a, a, 1, 0, 3, 2));
  }
}

template <typename V>
Lane<V> SumOfLanes(V lanes) {
  return Reduce(lanes, [](V a, V b) { return a + b; })[0];
}

// All ones in the first `count` bytes, and zeros in any others. `count` is not negative.
inline I8 FirstBytes(int count) {
  static constexpr int64_t kWindow[] = {-1, -1, -1, -1, 0, 0, 0, 0};
  static_assert(sizeof(kWindow) >= 2 * sizeof(I8));
  const auto* zeros = reinterpret_cast<const int8_t*>(kWindow + 4);
  return Load(zeros - (count < kVectorBytes ? count : kVectorBytes));
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
