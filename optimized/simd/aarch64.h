// AArch64, with and without the dot-product extension. simd.h says what each function must do.
#pragma once

#include "optimized/simd/arm.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

inline F32 Divide(F32 a, F32 b) { return vdivq_f32(a, b); }

inline I64 Min(I64 a, I64 b) { return vbslq_s64(vcgtq_s64(a, b), b, a); }
inline I64 Max(I64 a, I64 b) { return vbslq_s64(vcgtq_s64(a, b), a, b); }

// A multiplication can take a factor from one lane of a register. The empty asm keeps the compiler
// from loading it into all lanes instead, which would take a turn on the arithmetic pipes.
inline float InOneLane(float x) {
  asm("" : "+w"(x));
  return x;
}

inline F32 Broadcast(float x) { return Splat<F32>(InOneLane(x)); }

inline constexpr TileLimits kFloatTile = {.rows = 6, .panels = 4, .area = 12};

#ifdef __ARM_FEATURE_DOTPROD
struct Dot : PlainOperands {
  static constexpr TileLimits kTile = {.rows = 6, .panels = 4, .area = 12};
  using Sum = I32;
  using Factor = int8x8_t;

  static Factor Broadcast(const Operand& x) {
    return As<Factor>(vdup_n_f32(InOneLane(As<float>(x))));
  }
  static Sum From(I32 start) { return start; }
  static Sum Step(Sum sum, I8 w, Factor x) { return vdotq_lane_s32(sum, w, x, 0); }
  static I32 Total(Sum sum) { return sum; }
};
#else
struct Dot : WideningDot {
  static constexpr TileLimits kTile = {.rows = 4, .panels = 4, .area = 4};
};
#endif

}  // namespace lockstep::optimized::LOCKSTEP_ISA
