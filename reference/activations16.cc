// LiteRT's 16-bit sigmoid and tanh. A real constant r in Qm.n is round(r * 2^n).
#include "reference/activations16.h"

#include <cstdlib>

#include "reference/fixed_point.h"

namespace lockstep::reference {
namespace {

constexpr int64_t kAlmostOne = 32767;  // 1 - 2^-15, the largest Q0.15
constexpr int64_t kOneInQ13 = 8192;    // 1 in Q2.13

// exp(a) in Q0.15, for a <= 0.
int64_t Exp(int64_t a, int integer_bits) {
  constexpr int64_t kOneEighth = 4096, kOneThird = 10923;  // in Q0.15, as all of these
  constexpr int64_t kExpOfMinusOneEighth = 28918;
  // exp(-1/4), exp(-1/2), exp(-1), ... exp(-16)
  constexpr int64_t kExpOfMinusPowers[] = {25520, 19875, 12055, 4435, 600, 11, 0};
  const int fraction_bits = 15 - integer_bits;
  if (a == 0) return kAlmostOne;
  if (integer_bits > 5 && a < -32 * Pow2(fraction_bits)) return 0;

  // A Taylor series around -1/8 covers the remainder in [-1/4, 0):
  // exp(t - 1/8) = exp(-1/8) (1 + t + tail), where tail = ((t^4/4 + t^3) / 3 + t^2) / 2.
  const int64_t quarter = Pow2(fraction_bits - 2);
  const int64_t remainder = (a & (quarter - 1)) - quarter;
  const int64_t t = remainder * Pow2(integer_bits) + kOneEighth;
  const int64_t t2 = Mul16(t, t);
  const int64_t tail =
      ShiftAway(Mul16(ShiftAway(Mul16(t2, t2), 2) + Mul16(t2, t), kOneThird) + t2, 1);
  int64_t y = Saturate(kExpOfMinusOneEighth + Mul16(t + tail, kExpOfMinusOneEighth), 16);

  for (int power = -2; power <= std::min(integer_bits - 1, 4); ++power) {
    if ((remainder - a) & Pow2(fraction_bits + power)) y = Mul16(y, kExpOfMinusPowers[power + 2]);
  }
  return y;
}

// 2 / (1 + y) in Q2.13, by Newton's z += z (1 - half z). 4 restores Q2.13 from a product's Q4.11.
int64_t TwoOverOnePlus(int64_t y) {
  const int64_t half = (y + Pow2(15)) >> 1;  // (1 + y) / 2 in Q0.15
  int64_t z = 23130 + Mul16(half, -15420);   // 48/17 - 32/17 half in Q2.13, the best linear guess
  for (int step = 0; step < 3; ++step) z += Saturate(4 * Mul16(z, kOneInQ13 - Mul16(half, z)), 16);
  return z;
}

}  // namespace

// 1 / (1 + exp(-x)). Halving, and going from Q2.13 to Q0.15, make a factor of 2.
int64_t Sigmoid16(int64_t x) {
  if (x == 0) return Pow2(14);  // 1/2
  const int64_t positive = Saturate(2 * TwoOverOnePlus(Exp(-std::abs(x), 3)), 16);
  return x > 0 ? positive : kAlmostOne - positive;
}

// 2 / (1 + exp(-2x)) - 1, times 4 to go from Q2.13 to Q0.15.
int64_t Tanh16(int64_t x, int integer_bits) {
  if (x == 0) return 0;
  // The same bits with one more integer bit are 2x.
  const int64_t positive =
      Saturate(4 * (TwoOverOnePlus(Exp(-std::abs(x), integer_bits + 1)) - kOneInQ13), 16);
  return x > 0 ? positive : -positive;
}

}  // namespace lockstep::reference
