// One function per rounding rule. Values are 64-bit, so nothing overflows unless it says so.
#pragma once

#include <algorithm>
#include <cstdint>

#include "models/lockstep_port.h"

namespace lockstep::reference {

using Multiplier = lockstep_multiplier;

constexpr int64_t Pow2(int exponent) { return int64_t{1} << exponent; }

constexpr int64_t Saturate(int64_t x, int bits) {
  return std::clamp(x, -Pow2(bits - 1), Pow2(bits - 1) - 1);
}

// x / 2^n with ties toward +infinity.
constexpr int64_t ShiftUp(int64_t x, int n) { return n == 0 ? x : ((x >> (n - 1)) + 1) >> 1; }

// x / 2^n with ties away from zero.
constexpr int64_t ShiftAway(int64_t x, int n) { return n == 0 ? x : ShiftUp(x - (x < 0), n); }

// The product of two fractions, as ARM's SQRDMULH.
constexpr int64_t Mul16(int64_t a, int64_t b) { return Saturate(ShiftUp(a * b, 15), 16); }
constexpr int64_t Mul32(int64_t a, int64_t b) { return Saturate(ShiftUp(a * b, 31), 32); }

// The ratio as a 31-bit fraction and a power of two.
Multiplier Split(double ratio);

// 1 / sqrt(value), by Newton's method.
Multiplier InverseSqrt(int64_t value);

}  // namespace lockstep::reference
