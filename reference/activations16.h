// 16-bit sigmoid and tanh. A sigmoid takes Q3.12, a tanh takes `integer_bits` from 0 to 6, and
// all give Q0.15.
#pragma once

#include <array>
#include <cstdint>

namespace lockstep::reference {

// LiteRT's: a polynomial for exp and Newton's method for the division.
int64_t Sigmoid16(int64_t x);
int64_t Tanh16(int64_t x, int integer_bits);

// tflite-micro's: linear interpolation in one table of the sigmoid.
const std::array<int64_t, 256>& SigmoidTable();
int64_t TableSigmoid16(int64_t x);
int64_t TableTanh16(int64_t x, int integer_bits);
// The same for any scale: u is 12288 times the real input.
int64_t SigmoidAtPlace(int64_t u);
int64_t TanhAtPlace(int64_t u);

}  // namespace lockstep::reference
