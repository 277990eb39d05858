// Loading and storing kVectorBytes quantized elements at a time, as four vectors of I32.
#pragma once

#include <cstdint>
#include <limits>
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

// To the nearest integer with ties away from zero, for floats or doubles. With a whole half, the
// number just below it would be rounded up.
template <typename V>
auto RoundAway(V v) {
  const V limit = Splat<V>(1 << 20),
          half = Splat<V>(0.5 - std::numeric_limits<Lane<V>>::epsilon() / 4);
  v = v < limit ? v : limit;
  v = v > -limit ? v : -limit;
  return __builtin_convertvector(v + __builtin_elementwise_copysign(half, v),
                                 Vector<int32_t, sizeof(V) / sizeof(Lane<V>)>);
}

// Rounds products with a factor that is a little too small, and with one that is a little too
// large. Where both give one integer, so does any way of multiplying and rounding that is about as
// exact as a float. Elsewhere the caller has to take the slow way.
class QuickRounder {
 public:
  QuickRounder(double factor, int32_t zero_point)
      : low_(static_cast<float>(factor * (1 - 0x1p-21))),
        high_(static_cast<float>(factor * (1 + 0x1p-21))),
        offset_(zero_point - As<int32_t>(kRounder)) {}

  // The codes of a group, from `value_of(part)`, or else `slow()`.
  Group operator()(auto value_of, auto slow) const {
    Group codes;
    I32 doubts = {};
#pragma unroll
    for (int part = 0; part < 4; ++part) {
      const F32 value = value_of(part);
      const I32 low = As<I32>(MulAdd(value, Splat<F32>(low_), Splat<F32>(kRounder)));
      doubts |= low ^ As<I32>(MulAdd(value, Splat<F32>(high_), Splat<F32>(kRounder)));
      codes[part] = low + offset_;
    }
    if (AnyTrue(doubts != 0)) [[unlikely]]
      return slow();
    return codes;
  }

  // Beyond this, a factor or a product that matters may leave the range of floats.
  static bool Takes(double factor) { return factor > 0x1p-60 && factor < 0x1p60; }

 private:
  float low_, high_;
  int32_t offset_;
};

}  // namespace lockstep::optimized::LOCKSTEP_ISA
