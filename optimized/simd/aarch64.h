// AArch64, with and without the dot-product extension. simd.h says what each function must do.
#pragma once

#include "optimized/simd/arm.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

inline F32 Divide(F32 a, F32 b) { return vdivq_f32(a, b); }

inline I64 Min(I64 a, I64 b) { return vbslq_s64(vcgtq_s64(a, b), b, a); }
inline I64 Max(I64 a, I64 b) { return vbslq_s64(vcgtq_s64(a, b), a, b); }

inline constexpr TileLimits kFloatTile = {.rows = 6, .panels = 4, .area = 12};

#ifdef __ARM_FEATURE_DOTPROD
struct Dot : PlainOperands {
  static constexpr TileLimits kTile = {.rows = 6, .panels = 4, .area = 12};
  using Sum = I32;

  static Sum Step(Sum sum, I8 w, Factor x) { return vdotq_s32(sum, w, x); }
  static I32 Total(Sum sum) { return sum; }
};
#else
struct Dot : WideningDot {
  static constexpr TileLimits kTile = {.rows = 4, .panels = 4, .area = 4};
};
#endif

}  // namespace lockstep::optimized::LOCKSTEP_ISA
