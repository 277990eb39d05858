// A real constant r in Qm.n is round(r * 2^n). They are in Q0.15 unless a comment says otherwise.
#include "optimized/activation16.h"

#include "optimized/simd/simd.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

I16 Doubled(I16 a) { return AddSaturated(a, a); }

// Both functions start from exp(-|x|), where x is not 0 and has kIntegerBits before the point.
// -|x| is a number of quarters, which are the high bits of |x| - 1, plus a rest in [-1/4, 0).
template <int kIntegerBits>
I16 ExpOfRest(I16 x) {
  // A Taylor series around -1/8:
  // exp(t - 1/8) = exp(-1/8) (1 + series), where series = t + ((t^4/4 + t^3) / 3 + t^2) / 2.
  // What is divided by 4 and by 2 is never negative, so its ties go up, as those of MulHigh do.
  const I16 exp_of_minus_eighth = Splat<I16>(28918);
  const I16 half = Splat<I16>(16384), third = Splat<I16>(10923), quarter = Splat<I16>(8192);
  const I16 t = ((-Abs(x) << kIntegerBits) & 8191) - 4096;  // 8192 is 1/4
  const I16 t2 = MulHigh(t, t);
  const I16 high_terms = MulHigh(MulHigh(t2, t2), quarter) + MulHigh(t2, t);
  const I16 series = t + MulHigh(MulHigh(high_terms, third) + t2, half);
  return AddSaturated(exp_of_minus_eighth, MulHigh(series, exp_of_minus_eighth));
}

// Each bit of the quarters multiplies y by one of exp(-1/4), exp(-1/2), ... exp(-16).
template <int kIntegerBits>
I16 TimesExpOfQuarters(I16 y, I16 x) {
  constexpr int16_t kQuarter = 1 << (13 - kIntegerBits);
  constexpr int16_t kFactors[] = {25520, 19875, 12055, 4435, 600, 11, 0};
  constexpr int kBits = kIntegerBits < 5 ? kIntegerBits + 2 : 7;
  const I16 quarters = Abs(x) - 1;
#pragma unroll
  for (int bit = 0; bit < kBits; ++bit) {
    const I16 is_clear = (quarters & Splat<I16>(kQuarter << bit)) == 0;
    y = is_clear ? y : MulHigh(y, Splat<I16>(kFactors[bit]));
  }
  if constexpr (kIntegerBits > 5) y &= quarters < Splat<I16>(32 * 4 * kQuarter);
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

// 1 / (1 + exp(-x)), from exp(-|x|). 16384 is 1/2, and 32767 stands for 1.
I16 SigmoidFromExp(I16 exp, I16 x) {
  const I16 upper = Doubled(TwoOverOnePlus(exp));
  return x == 0 ? Splat<I16>(16384) : upper ^ ((x < 0) & 32767);
}

// 2 / (1 + exp(-2x)) - 1, from exp(-2|x|). It is worked out in Q2.13, where 1 is 8192.
I16 TanhFromExp(I16 exp, I16 x) {
  const I16 magnitude = Doubled(Doubled(TwoOverOnePlus(exp) - 8192));
  return (x < 0 ? -magnitude : magnitude) & (x != 0);
}

// Each stage is one chain of products. A processor overlaps the chains of several vectors only if
// they are short, so each stage has a pass of its own.
template <int kIntegerBits, I16 (*kFromExp)(I16, I16)>
[[gnu::flatten]] void MapRow(const int16_t* values, int count, int16_t* results) {
  const auto pass = [&](auto stage) {
    for (int j = 0; j < count; j += 2 * kLanes) {
      Store(results + j, stage(Load(results + j), Load(values + j)));
    }
  };
  pass([](I16 /*unset*/, I16 x) { return ExpOfRest<kIntegerBits>(x); });
  pass(TimesExpOfQuarters<kIntegerBits>);
  pass(kFromExp);
}

}  // namespace

void Sigmoid16(const int16_t* values, int count, int16_t* results) {
  MapRow<3, SigmoidFromExp>(values, count, results);
}

void Tanh16(const int16_t* values, int count, int integer_bits, int16_t* results) {
  // Read with one more integer bit, the same lanes hold 2x.
  static constexpr decltype(&Sigmoid16) kByIntegerBits[] = {
      MapRow<1, TanhFromExp>, MapRow<2, TanhFromExp>, MapRow<3, TanhFromExp>,
      MapRow<4, TanhFromExp>, MapRow<5, TanhFromExp>, MapRow<6, TanhFromExp>,
      MapRow<7, TanhFromExp>};
  kByIntegerBits[integer_bits](values, count, results);
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
