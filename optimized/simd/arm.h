// What NEON has on both ARMv7 and AArch64. simd.h says what each function must do.
#pragma once

#include <arm_neon.h>

#include "optimized/simd/vector.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

inline F32 MulAdd(F32 a, F32 b, F32 c) { return vfmaq_f32(c, a, b); }
inline F32 Min(F32 a, F32 b) { return vminq_f32(a, b); }
inline F32 Max(F32 a, F32 b) { return vmaxq_f32(a, b); }
inline F32 FromHalves(Halves a) { return vcvt_f32_f16(vreinterpret_f16_u16(a)); }
inline Halves ToHalves(F32 a) { return vreinterpret_u16_f16(vcvt_f16_f32(a)); }

inline bool AnyTrue(I32 mask) { return As<uint64_t>(vmovn_s32(mask)) != 0; }

inline I16 MulHigh(I16 a, I16 b) { return vqrdmulhq_s16(a, b); }
inline I32 MulHigh(I32 a, int32_t b) { return vqrdmulhq_n_s32(a, b); }

// The rounding shift takes ties upward, so negative lanes first lose 1, unless the shift is 0.
inline I32 ShiftAway(I32 a, int shift) {
  const I32 right = Splat<I32>(-shift);
  return vrshlq_s32(vqaddq_s32(a, (a & right) >> 31), right);
}

inline I16 Narrow(I32 a, I32 b) { return vcombine_s16(vqmovn_s32(a), vqmovn_s32(b)); }
inline I8 Narrow(I16 a, I16 b) { return vcombine_s8(vqmovn_s16(a), vqmovn_s16(b)); }
inline I8 Narrow(I32 a, I32 b, I32 c, I32 d) { return Narrow(Narrow(a, b), Narrow(c, d)); }

template <typename T>
auto LoadWide(const T* from) {
  return Widen<int32_t>(Load(from));
}

inline I32 Gather(const int32_t* table, I32 index) {
  return I32{table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}

// The part of a Dot that uses four bytes of x as they are.
struct PlainOperands {
  using Operand = int32_t;
  using Factor = I8;

  static I32 Encode(I8 x, Operand* operands) {
    Store(operands, x);
    return I32{};
  }
  static Factor Broadcast(const Operand& x) { return As<I8>(Splat<I32>(x)); }
};

// Dot without the dot-product extension. Each product is widened before anything is added to it,
// since two products of -128 * -128 overflow 16 bits.
struct WideningDot : PlainOperands {
  struct Sum {
    I32 low, high;  // two lanes for each output
  };

  static Sum From(I32 start) {
    const int32x4x2_t spread = vzipq_s32(start, I32{});
    return {spread.val[0], spread.val[1]};
  }
  static Sum Step(Sum sum, I8 w, Factor x) {
    return {vpadalq_s16(sum.low, vmull_s8(vget_low_s8(w), vget_low_s8(x))),
            vpadalq_s16(sum.high, vmull_s8(vget_high_s8(w), vget_high_s8(x)))};
  }
  static I32 Total(Sum sum) {
    return __builtin_shufflevector(sum.low, sum.high, 0, 2, 4, 6) +
           __builtin_shufflevector(sum.low, sum.high, 1, 3, 5, 7);
  }
};

}  // namespace lockstep::optimized::LOCKSTEP_ISA
