#include "reference/activations16.h"

#include <cmath>
#include <cstdlib>

#include "reference/fixed_point.h"

namespace lockstep::reference {
namespace {

// exp(a) in Q0.15, for a <= 0.
int64_t Exp(int64_t a, int integer_bits) {
  constexpr int64_t kOneThird = 10923, kExpOfMinusOneEighth = 28918;
  constexpr int64_t kExpOfMinusPowers[] = {25520, 19875, 12055, 4435, 600, 11, 0};  // 1/4 to 16
  const int fraction_bits = 15 - integer_bits;
  if (a == 0) return 32767;
  if (integer_bits > 5 && a < -32 * Pow2(fraction_bits)) return 0;

  // A Taylor series around -1/8 covers the remainder in [-1/4, 0).
  const int64_t quarter = Pow2(fraction_bits - 2);
  const int64_t remainder = (a & (quarter - 1)) - quarter;
  const int64_t t = remainder * Pow2(integer_bits) + 4096;
  const int64_t t2 = Mul16(t, t);
  const int64_t tail =
      ShiftAway(Mul16(ShiftAway(Mul16(t2, t2), 2) + Mul16(t2, t), kOneThird) + t2, 1);
  int64_t y = Saturate(kExpOfMinusOneEighth + Mul16(t + tail, kExpOfMinusOneEighth), 16);

  for (int power = -2; power <= std::min(integer_bits - 1, 4); ++power) {
    if ((remainder - a) & Pow2(fraction_bits + power)) y = Mul16(y, kExpOfMinusPowers[power + 2]);
  }
  return y;
}

// 2 / (1 + y) in Q2.13.
int64_t TwoOverOnePlus(int64_t y) {
  const int64_t half = (y + 32768) >> 1;
  int64_t z = 23130 + Mul16(half, -15420);  // 48/17 - 32/17 * half
  for (int step = 0; step < 3; ++step) z += Saturate(4 * Mul16(z, 8192 - Mul16(half, z)), 16);
  return z;
}

std::array<int64_t, 256> MakeSigmoidTable() {
  constexpr int kRaised[] = {4,  8,  12, 14, 15, 16, 17, 19, 20,  21,  22,  25,  27,  28, 29,
                             30, 31, 33, 34, 35, 37, 39, 40, 41,  43,  44,  45,  46,  49, 50,
                             54, 62, 63, 64, 66, 82, 86, 93, 100, 103, 112, 116, 135, 255};
  std::array<int64_t, 256> table = {};
  for (int i = 0; i < 256; ++i) table[i] = std::llround(65536 / (1 + std::exp(-i / 24.0)));
  for (const int i : kRaised) ++table[i];
  return table;
}

int64_t Interpolate(int64_t u, int fraction_bits, int64_t past_the_end) {
  const auto& table = SigmoidTable();
  const int64_t i = std::abs(u) >> fraction_bits;
  if (i >= 255) return past_the_end;
  const int64_t fraction = std::abs(u) % Pow2(fraction_bits);
  return table[i] * Pow2(fraction_bits) + fraction * (table[i + 1] - table[i]);
}

}  // namespace

int64_t Sigmoid16(int64_t x) {
  if (x == 0) return 16384;
  const int64_t positive = Saturate(2 * TwoOverOnePlus(Exp(-std::abs(x), 3)), 16);
  return x > 0 ? positive : 32767 - positive;
}

int64_t Tanh16(int64_t x, int integer_bits) {
  if (x == 0) return 0;
  // The same bits with one more integer bit are 2x.
  const int64_t positive =
      Saturate(4 * (TwoOverOnePlus(Exp(-std::abs(x), integer_bits + 1)) - 8192), 16);
  return x > 0 ? positive : -positive;
}

const std::array<int64_t, 256>& SigmoidTable() {
  static const std::array<int64_t, 256> table = MakeSigmoidTable();
  return table;
}

int64_t TableSigmoid16(int64_t x) {
  const int64_t v = Interpolate(3 * x, 9, 32767 * Pow2(10));
  return x >= 0 ? (v + 512) >> 10 : (Pow2(25) - v + 511) >> 10;
}

int64_t TableTanh16(int64_t x, int integer_bits) {
  const int64_t u =
      integer_bits >= 3 ? 3 * x * Pow2(integer_bits - 3) : ShiftUp(3 * x, 3 - integer_bits);
  const int64_t v = Interpolate(u, 8, 65535 * Pow2(8));
  return u >= 0 ? (v - Pow2(23) + 128) >> 8 : (Pow2(23) - v + 127) >> 8;
}

}  // namespace lockstep::reference
