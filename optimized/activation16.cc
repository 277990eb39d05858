// A real constant r in Qm.n is round(r * 2^n). They are in Q0.15 unless a comment says otherwise.
#include "optimized/activation16.h"

#include "optimized/simd/simd.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

// Ties go away from zero. The lanes must be far enough from 32767 for the half to be added.
template <int kShift>
I16 ShiftAway16(I16 a) {
  return (a + (a >> 15) + Splat<I16>(1 << (kShift - 1))) >> kShift;
}

I16 Doubled(I16 a) { return AddSaturated(a, a); }

// exp(a) for a < 0 with kIntegerBits before the point.
template <int kIntegerBits>
I16 ExpOfNegative(I16 a) {
  constexpr int kQuarterBit = 13 - kIntegerBits;
  constexpr int16_t kQuarter = 1 << kQuarterBit;
  const I16 remainder = (a & Splat<I16>(kQuarter - 1)) - kQuarter;

  // A Taylor series around -1/8 covers the remainder, which is in [-1/4, 0):
  // exp(t - 1/8) = exp(-1/8) (1 + series), where series = t + ((t^4/4 + t^3) / 3 + t^2) / 2.
  const I16 exp_of_minus_eighth = Splat<I16>(28918);
  const I16 third = Splat<I16>(10923);
  const I16 t = (remainder << kIntegerBits) + 4096;  // + 1/8
  const I16 t2 = MulHigh(t, t);
  const I16 high_terms = ShiftAway16<2>(MulHigh(t2, t2)) + MulHigh(t2, t);
  const I16 series = t + ShiftAway16<1>(MulHigh(high_terms, third) + t2);
  I16 y = AddSaturated(exp_of_minus_eighth, MulHigh(series, exp_of_minus_eighth));

  // Each bit of what is left multiplies by exp(-1/4), exp(-1/2), ... exp(-16).
  constexpr int16_t kFactors[] = {25520, 19875, 12055, 4435, 600, 11, 0};
  constexpr int kBits = kIntegerBits < 5 ? kIntegerBits + 2 : 7;
  const I16 quarters = remainder - a;
#pragma unroll
  for (int bit = 0; bit < kBits; ++bit) {
    const I16 is_clear = (quarters & Splat<I16>(kQuarter << bit)) == 0;
    y = is_clear ? y : MulHigh(y, Splat<I16>(kFactors[bit]));
  }
  if constexpr (kIntegerBits > 5) y &= a >= Splat<I16>(-32 * 4 * kQuarter);
  return y;
}

// 2 / (1 + y) in Q2.13 for y >= 0, by three Newton steps z += z (1 - half_sum z).
I16 TwoOverOnePlus(I16 y) {
  const I16 half_sum = (y >> 1) + 16384;                  // y/2 + 1/2
  I16 z = 23130 + MulHigh(half_sum, Splat<I16>(-15420));  // 48/17 - 32/17 half_sum in Q2.13
  // 8192 is 1 in Q2.13. The shift restores that format from Q4.11.
  // The corrections are far too small for it to saturate.
#pragma unroll
  for (int step = 0; step < 3; ++step) z += MulHigh(z, 8192 - MulHigh(half_sum, z)) << 2;
  return z;
}

// 1 / (1 + exp(-x)) for x in Q3.12. 16384 is 1/2, and 32767 stands for 1.
I16 SigmoidOfLanes(I16 x) {
  const I16 upper = Doubled(TwoOverOnePlus(ExpOfNegative<3>(-Abs(x))));
  return x == 0 ? Splat<I16>(16384) : (x < 0 ? 32767 - upper : upper);
}

// 2 / (1 + exp(-2x)) - 1, worked out in Q2.13, where 1 is 8192.
template <int kIntegerBits>
I16 TanhOfLanes(I16 x) {
  // Read with one more integer bit, the same lanes hold 2x.
  const I16 exp = ExpOfNegative<kIntegerBits + 1>(-Abs(x));
  const I16 magnitude = Doubled(Doubled(TwoOverOnePlus(exp) - 8192));
  return (x < 0 ? -magnitude : magnitude) & (x != 0);
}

template <I16 (*kFunction)(I16)>
[[gnu::flatten]] void MapRow(const int16_t* values, int count, int16_t* results) {
  for (int j = 0; j < count; j += 2 * kLanes) Store(results + j, kFunction(Load(values + j)));
}

}  // namespace

void Sigmoid16(const int16_t* values, int count, int16_t* results) {
  MapRow<SigmoidOfLanes>(values, count, results);
}

void Tanh16(const int16_t* values, int count, int integer_bits, int16_t* results) {
  static constexpr decltype(&Sigmoid16) kByIntegerBits[] = {
      MapRow<TanhOfLanes<0>>, MapRow<TanhOfLanes<1>>, MapRow<TanhOfLanes<2>>,
      MapRow<TanhOfLanes<3>>, MapRow<TanhOfLanes<4>>, MapRow<TanhOfLanes<5>>,
      MapRow<TanhOfLanes<6>>};
  kByIntegerBits[integer_bits](values, count, results);
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
