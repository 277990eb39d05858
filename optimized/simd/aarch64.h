// AArch64, with and without the dot-product extension. simd.h says what each function must do.
#pragma once

#include "optimized/simd/arm.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

inline F32 Divide(F32 a, F32 b) { return vdivq_f32(a, b); }

inline I64 Min(I64 a, I64 b) { return vbslq_s64(vcgtq_s64(a, b), b, a); }
inline I64 Max(I64 a, I64 b) { return vbslq_s64(vcgtq_s64(a, b), a, b); }

class ByteTable {
 public:
  explicit ByteTable(const int8_t* entries) { std::memcpy(parts_, entries, sizeof parts_); }

  I8 operator()(I8 bytes) const {
    I8 found = {};
#pragma unroll
    for (const int8x16x4_t& part : parts_) {
      found |= vqtbl4q_s8(part, As<uint8x16_t>(bytes));
      bytes -= 64;
    }
    return found;
  }

 private:
  int8x16x4_t parts_[4];
};

inline constexpr TileLimits kFloatTile = {.rows = 6, .panels = 4, .area = 12, .by_lanes = true};

#ifdef __ARM_FEATURE_DOTPROD
struct Dot {
  static constexpr TileLimits kTile = {.rows = 6, .panels = 4, .area = 12, .by_lanes = true};
  using Operand = int32_t;

  static I8 Arrange(I8 w) { return w; }
  static I32 Encode(I8 x, int /*count*/, Operand* operands) {
    Store(operands, x);
    return I32{};
  }
  static I8 Broadcast(Operand x) { return As<I8>(Splat<I32>(x)); }
  static I32 Step(I32 sum, I8 w, I8 x) { return vdotq_s32(sum, w, x); }
};
#else
struct Dot : WideningDot {
  static constexpr TileLimits kTile = {.rows = 6, .panels = 4, .area = 6};
};
#endif
using ShortDot = Dot;

}  // namespace lockstep::optimized::LOCKSTEP_ISA
