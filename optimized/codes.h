// Loading and storing kVectorBytes quantized elements at a time, as four vectors of I32.
#pragma once

#include <cstdint>
#include <type_traits>

#include "optimized/activation.h"
#include "optimized/simd/simd.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

using Group = Parts<I32, 4>;

template <typename T>
Group LoadGroup(const T* from) {
  if constexpr (sizeof(T) == 1) {
    return LoadWide(from);
  } else {
    const auto first = LoadWide(from), second = LoadWide(from + 2 * kLanes);
    return {first[0], first[1], second[0], second[1]};
  }
}

// The lanes, saturated to the type and then clamped.
template <typename T>
auto NarrowGroup(const Group& codes, Range<T> range) {
  if constexpr (sizeof(T) == 2) {
    return Parts<I16, 2>{Clamp(Narrow(codes[0], codes[1]), range.low, range.high),
                         Clamp(Narrow(codes[2], codes[3]), range.low, range.high)};
  } else {
    constexpr int kBias = std::is_signed_v<T> ? 0 : 128;
    const I8 bytes = Narrow(codes[0] - kBias, codes[1] - kBias, codes[2] - kBias, codes[3] - kBias);
    return Clamp(As<Vector<T>>(bytes ^ static_cast<int8_t>(kBias)), range.low, range.high);
  }
}

// Keeps a number of steps so small that adding a zero point cannot wrap.
inline I32 Bounded(I32 steps) { return Clamp(steps, -(1 << 20), 1 << 20); }

// To the nearest integer with ties away from zero, for floats or doubles. Truncating is exact, and
// so is what it leaves.
template <typename V>
auto RoundAway(V v) {
  using Integers = Vector<int32_t, sizeof(V) / sizeof(Lane<V>)>;
  const V limit = Splat<V>(1 << 20);
  v = v < limit ? (v > -limit ? v : -limit) : limit;
  const Integers whole = __builtin_convertvector(v, Integers);
  const V rest = v - __builtin_convertvector(whole, V);
  return whole + __builtin_convertvector(rest + rest, Integers);
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
