// The instruction set that this file is being compiled for. Each one provides:
//
//   MulAdd(a, b, c)       a * b + c, fused
//   Divide(a, b)          within one unit in the last place, for 1 <= b < 2^100
//   Min, Max              of F32, where a NaN in the second operand survives, and of I64
//   FromHalves, ToHalves  float16 conversions, to nearest even
//   AnyTrue(mask)         whether a comparison held in any lane
//   MulHigh(a, b)         a * b / 2^15 or / 2^31, ties upward; not both may be the lowest value
//   kHasMulHigh32         whether that is one instruction for 32 bits too
//   ShiftAway(a, n)       a / 2^n, ties away from zero, for 0 <= n < 32
//   Narrow(...)           the lanes of several vectors, in order, saturated into one
//   WeightedSums(...)     a * a_weight + b * b_weight, for bytes and weights below 128, as two
//                         vectors of I16 in any order of lanes
//   NarrowSums(...)       two such vectors saturated into one, in the order of a and b
//   LoadWide(from)        one vector of 8-bit or 16-bit integers, as Parts of I32
//   Gather(table, index)  table[index] in each lane
//   ByteTable             made from 256 bytes, it looks up each byte of a vector, read as unsigned
//   kFloatTile            the largest tile of a float product
//   Dot                   exact 8-bit products. Arrange takes a vector whose 32-bit lanes each hold
//                         four weights of one output, and makes it what Step wants. Encode turns a
//                         vector of x, of which `count` bytes matter, into kLanes Operands, and
//                         returns lanes whose total must be added to every output. Step adds the
//                         four products of one Operand, after Broadcast, to the sum of each output.
//                         kTile is the largest tile.
//   ShortDot              a faster Dot for the weights of set_aside.h, or else Dot itself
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

}  // namespace lockstep::optimized::LOCKSTEP_ISA
