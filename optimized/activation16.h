// LiteRT's fixed-point sigmoid and tanh. Both give Q0.15, and round `count` up to whole vectors.
// The results may not overlap the values.
#pragma once

#include <cstdint>

namespace lockstep::optimized::LOCKSTEP_ISA {

// The values are in Q3.12.
void Sigmoid16(const int16_t* values, int count, int16_t* results);

// The values have 0 to 6 integer bits.
void Tanh16(const int16_t* values, int count, int integer_bits, int16_t* results);

}  // namespace lockstep::optimized::LOCKSTEP_ISA
