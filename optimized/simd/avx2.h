// x86-64 with AVX2, FMA and F16C. simd.h says what each function must do.
#pragma once

#include <immintrin.h>

#include "optimized/simd/vector.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

inline F32 MulAdd(F32 a, F32 b, F32 c) { return _mm256_fmadd_ps(a, b, c); }
inline F32 Divide(F32 a, F32 b) { return _mm256_div_ps(a, b); }
inline F32 Min(F32 a, F32 b) { return _mm256_min_ps(a, b); }
inline F32 Max(F32 a, F32 b) { return _mm256_max_ps(a, b); }
inline F32 FromHalves(Halves a) { return _mm256_cvtph_ps(a); }
inline Halves ToHalves(F32 a) { return _mm256_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT); }

inline I64 Min(I64 a, I64 b) { return _mm256_blendv_epi8(a, b, _mm256_cmpgt_epi64(a, b)); }
inline I64 Max(I64 a, I64 b) { return _mm256_blendv_epi8(b, a, _mm256_cmpgt_epi64(a, b)); }

template <typename Mask>
bool AnyTrue(Mask mask) {
  return _mm256_movemask_epi8(As<__m256i>(mask)) != 0;
}

inline I16 MulHigh(I16 a, I16 b) { return _mm256_mulhrs_epi16(a, b); }

// There is no 32-bit form of mulhrs, so even and odd lanes each take a 64-bit product.
inline constexpr bool kHasMulHigh32 = false;
inline I32 MulHigh(I32 a, int32_t b) {
  const __m256i factor = _mm256_set1_epi32(b);
  const __m256i half = _mm256_set1_epi64x(1 << 30);
  const __m256i even = _mm256_mul_epi32(a, factor) + half;
  const __m256i odd = _mm256_mul_epi32(_mm256_shuffle_epi32(a, 0xF5), factor) + half;
  return _mm256_blend_epi32(_mm256_srli_epi64(even, 31), odd + odd, 0xAA);
}

inline I32 ShiftAway(I32 a, int shift) {
  const U32 magnitude = (As<U32>(Abs(a)) + ((1u << shift) >> 1)) >> shift;
  return _mm256_sign_epi32(magnitude, a);
}

// The pack instructions work within each 128-bit half, so a permutation restores the order.
inline I16 Narrow(I32 a, I32 b) { return _mm256_permute4x64_epi64(_mm256_packs_epi32(a, b), 0xD8); }
inline I8 Narrow(I16 a, I16 b) { return _mm256_permute4x64_epi64(_mm256_packs_epi16(a, b), 0xD8); }
inline I8 Narrow(I32 a, I32 b, I32 c, I32 d) {
  const __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
  return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

// Unpacking takes the lanes out of order, and packing alone puts them back.
inline Parts<I16, 2> WeightedSums(I8 a, uint8_t a_weight, I8 b, uint8_t b_weight) {
  const __m256i weights = _mm256_set1_epi16(static_cast<int16_t>(a_weight | b_weight << 8));
  return {_mm256_maddubs_epi16(weights, _mm256_unpacklo_epi8(a, b)),
          _mm256_maddubs_epi16(weights, _mm256_unpackhi_epi8(a, b))};
}
inline I8 NarrowSums(I16 first, I16 second) { return _mm256_packs_epi16(first, second); }

// Widening straight from memory spares the shuffles that would take a register apart.
template <typename T>
auto LoadWide(const T* from) {
  Parts<I32, 4 / sizeof(T)> wide;
  for (I32& part : wide.part) {
    part = __builtin_convertvector(LoadAs<Vector<T, kLanes>>(from), I32);
    from += kLanes;
  }
  return wide;
}

// qemu 7.2 gathers wrongly when the index is in ymm4, and the intrinsic cannot keep it out of
// there.
inline I32 Gather(const int32_t* table, I32 index) {
  I32 entries = {}, mask = Splat<I32>(-1);
  asm("vpgatherdd %1, (%2,%3,4), %0"
      : "+&x"(entries), "+&x"(mask)
      : "r"(table), "x"(index)
      : "ymm4", "memory");
  return entries;
}

// A shuffle sees 16 entries, and gives 0 for a negative index. So each row holds its difference
// from the one before, and an index that falls by 16 from row to row collects them up to its own.
class ByteTable {
 public:
  explicit ByteTable(const int8_t* entries) {
    for (int row = 0; row < 16; ++row, entries += 16) {
      rows_[row] = LoadAs<__m128i>(entries);
      if (row % 8 > 0) rows_[row] ^= LoadAs<__m128i>(entries - 16);
    }
  }

  I8 operator()(I8 bytes) const {
    __m256i halves[2] = {};
    I8 index = bytes & 127;
#pragma unroll
    for (int row = 0; row < 8; ++row) {
      for (int half = 0; half < 2; ++half)
        halves[half] ^=
            _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(rows_[8 * half + row]), index);
      index =
          __builtin_elementwise_sub_sat(index, Splat<I8>(16));  // spares a constant for each row
    }
    return _mm256_blendv_epi8(halves[0], halves[1], bytes);
  }

 private:
  __m128i rows_[16];
};

inline constexpr TileLimits kFloatTile = {.rows = 6, .panels = 6, .area = 6};

// maddubs multiplies unsigned by signed bytes and saturates each pair of products. With |x| as
// the unsigned side a pair always fits, but the sign of x must move to w, and -(-128) is no byte.
// So w is complemented instead: |x| * ~w = x * w - |x| for x < 0. The missing |x| are the same for
// every output, and Encode adds them up once.
struct Dot {
  // Broadcasts compete with the arithmetic for pipes and loads do not, so one wide row is best.
  static constexpr TileLimits kTile = {.rows = 1, .panels = 6, .area = 6};

  struct Operand {
    int32_t magnitudes, signs;
  };
  struct Factor {
    __m256i magnitudes, signs;
  };

  static I8 Arrange(I8 w) { return w; }
  static I32 Encode(I8 x, int count, Operand* operands) {
    const __m256i ordered = _mm256_permute4x64_epi64(x & FirstBytes(count), 0xD8);
    const __m256i magnitudes = _mm256_abs_epi8(ordered);
    const __m256i signs = _mm256_cmpgt_epi8(_mm256_setzero_si256(), ordered);
    Store(operands, _mm256_unpacklo_epi32(magnitudes, signs));
    Store(operands + 4, _mm256_unpackhi_epi32(magnitudes, signs));
    return _mm256_sad_epu8(magnitudes & signs, _mm256_setzero_si256());
  }
  static Factor Broadcast(const Operand& x) {
    return {_mm256_set1_epi32(x.magnitudes), _mm256_set1_epi32(x.signs)};
  }
  static I32 Step(I32 sum, I8 w, Factor x) {
    const __m256i pairs = _mm256_maddubs_epi16(x.magnitudes, As<__m256i>(w) ^ x.signs);
    return sum + As<I32>(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
  }
};

// With an unsigned x, a step needs no complement, but suits only the weights of set_aside.h.
struct ShortDot {
  static constexpr TileLimits kTile = Dot::kTile;

  using Operand = int32_t;

  static I32 Encode(I8 x, int /*count*/, Operand* operands) {
    Store(operands, As<I16>(x) ^ 0x7F80);  // 128 + x in even bytes, and 127 - x in odd ones
    return I32{};
  }
  static __m256i Broadcast(const Operand& x) { return _mm256_set1_epi32(x); }
  static I32 Step(I32 sum, I8 w, __m256i x) {
    return sum + As<I32>(_mm256_madd_epi16(_mm256_maddubs_epi16(x, w), _mm256_set1_epi16(1)));
  }
};

}  // namespace lockstep::optimized::LOCKSTEP_ISA
