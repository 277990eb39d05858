// tflite-micro's 16-bit sigmoid and tanh.
#include <cmath>

#include "reference/activations16.h"
#include "reference/fixed_point.h"

namespace lockstep::reference {
namespace {

// sigmoid(i / 24) in Q0.16. At the places in kRaised, tflite-micro's entry is one above that.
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

const std::array<int64_t, 256>& SigmoidTable() {
  static const std::array<int64_t, 256> table = MakeSigmoidTable();
  return table;
}

// 3x in Q3.12 is the index 24x with 9 fraction bits, so v is Q0.25. Its 1 is 2^25, and its last
// 10 bits are rounded off. A negative x gives 1 - v, whose ties go down.
int64_t TableSigmoid16(int64_t x) { return SigmoidAtPlace(3 * x); }

int64_t SigmoidAtPlace(int64_t u) {
  const int64_t v = Interpolate(u, 9, 32767 * Pow2(10));  // 1 - 2^-15
  return u >= 0 ? (v + 512) >> 10 : (Pow2(25) - v + 511) >> 10;
}

// tanh(x) = 2 sigmoid(2x) - 1. With 8 fraction bits the same u is the index of 2x, and the Q0.24 v
// is twice the sigmoid in Q1.23. Its 1 is 2^23, and its last 8 bits are rounded off.
int64_t TableTanh16(int64_t x, int integer_bits) {
  return TanhAtPlace(integer_bits >= 3 ? 3 * x * Pow2(integer_bits - 3)
                                       : ShiftUp(3 * x, 3 - integer_bits));
}

int64_t TanhAtPlace(int64_t u) {
  const int64_t v = Interpolate(u, 8, 65535 * Pow2(8));  // 1 - 2^-16
  return u >= 0 ? (v - Pow2(23) + 128) >> 8 : (Pow2(23) - v + 127) >> 8;
}

}  // namespace lockstep::reference
