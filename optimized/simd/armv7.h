// ARMv7-A with NEON and VFPv4. Its vector unit treats subnormal floats as zero.
// simd.h says what each function must do.
#pragma once

#include "optimized/simd/arm.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

// There is no vector division. The estimate has 8 bits, one Newton step doubles them, and a
// correction of the quotient by its remainder doubles them again.
inline F32 Divide(F32 a, F32 b) {
  const F32 estimate = vrecpeq_f32(b);
  const F32 inverse = estimate * vrecpsq_f32(b, estimate);
  const F32 quotient = a * inverse;
  return MulAdd(vfmsq_f32(a, quotient, b), inverse, quotient);
}

// Nor is there a 64-bit comparison, but a saturated difference has the right sign.
inline uint64x2_t IsLess(I64 a, I64 b) { return As<uint64x2_t>(vshrq_n_s64(vqsubq_s64(a, b), 63)); }
inline I64 Min(I64 a, I64 b) { return vbslq_s64(IsLess(a, b), a, b); }
inline I64 Max(I64 a, I64 b) { return vbslq_s64(IsLess(a, b), b, a); }

class ByteTable {
 public:
  explicit ByteTable(const int8_t* entries) { std::memcpy(parts_, entries, sizeof parts_); }

  I8 operator()(I8 bytes) const {
    int8x8_t low = {}, high = {};
    for (const int8x8x4_t& part : parts_) {
      low = vtbx4_s8(low, part, vget_low_s8(bytes));
      high = vtbx4_s8(high, part, vget_high_s8(bytes));
      bytes -= 32;
    }
    return vcombine_s8(low, high);
  }

 private:
  int8x8x4_t parts_[8];
};

inline constexpr TileLimits kFloatTile = {.rows = 4, .panels = 4, .area = 4};

struct Dot : WideningDot {
  static constexpr TileLimits kTile = {.rows = 2, .panels = 4, .area = 4};
};
using ShortDot = Dot;

}  // namespace lockstep::optimized::LOCKSTEP_ISA
