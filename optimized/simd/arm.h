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

template <typename Mask>
bool AnyTrue(Mask mask) {
  return As<uint64_t>(vshrn_n_u16(As<uint16x8_t>(mask), 4)) != 0;  // half of each byte
}

inline I16 MulHigh(I16 a, I16 b) { return vqrdmulhq_s16(a, b); }
inline constexpr bool kHasMulHigh32 = true;
inline I32 MulHigh(I32 a, int32_t b) { return vqrdmulhq_n_s32(a, b); }

// The rounding shift takes ties upward, so negative lanes first lose 1, unless the shift is 0.
inline I32 ShiftAway(I32 a, int shift) {
  const I32 right = Splat<I32>(-shift);
  return vrshlq_s32(vqaddq_s32(a, (a & right) >> 31), right);
}

inline I16 Narrow(I32 a, I32 b) { return vcombine_s16(vqmovn_s32(a), vqmovn_s32(b)); }
inline I8 Narrow(I16 a, I16 b) { return vcombine_s8(vqmovn_s16(a), vqmovn_s16(b)); }
inline I8 Narrow(I32 a, I32 b, I32 c, I32 d) { return Narrow(Narrow(a, b), Narrow(c, d)); }

inline Parts<I16, 2> WeightedSums(I8 a, uint8_t a_weight, I8 b, uint8_t b_weight) {
  const auto sum = [&](int8x8_t a_half, int8x8_t b_half) -> I16 {
    return vmlal_s8(vmull_s8(a_half, vdup_n_s8(As<int8_t>(a_weight))), b_half,
                    vdup_n_s8(As<int8_t>(b_weight)));
  };
  return {sum(vget_low_s8(a), vget_low_s8(b)), sum(vget_high_s8(a), vget_high_s8(b))};
}
inline I8 NarrowSums(I16 first, I16 second) { return Narrow(first, second); }

template <typename T>
auto LoadWide(const T* from) {
  return Widen<int32_t>(Load(from));
}

inline I32 Gather(const int32_t* table, I32 index) {
  return I32{table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}

// Dot without the dot-product extension. Two products of -128 * -128 overflow 16 bits, but a
// difference of two products never does. So the second two weights of each four are complemented,
// and x * ~w = -x * w - x is subtracted. The x too many are the same for every output.
struct WideningDot {
  using Operand =
      I8;  // the first two bytes of four in its low half, and the others in its high one

  static I8 Arrange(I8 w) {
    const I16 pairs = As<I16>(w);
    return As<I8>(__builtin_shufflevector(pairs, ~pairs, 0, 2, 4, 6, 9, 11, 13, 15));
  }
  static I32 Encode(I8 x, int count, Operand* operands) {
    const I16 pairs = As<I16>(x & FirstBytes(count));
    const int16x8x2_t doubled = vzipq_s16(pairs, pairs);
    for (int half = 0; half < 2; ++half) {
      const int32x4x2_t spread = vzipq_s32(As<I32>(doubled.val[half]), As<I32>(doubled.val[half]));
      Store(operands + 2 * half, spread);
    }
    return -(As<I32>(vpaddlq_s8(As<I8>(pairs))) >> 16);
  }
  static I8 Broadcast(const Operand& x) { return x; }
  static I32 Step(I32 sum, I8 w, I8 x) {
    const int16x8_t first = vmull_s8(vget_low_s8(w), vget_low_s8(x));
    return vpadalq_s16(sum, vmlsl_s8(first, vget_high_s8(w), vget_high_s8(x)));
  }
};

}  // namespace lockstep::optimized::LOCKSTEP_ISA
