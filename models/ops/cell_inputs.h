// Where a recurrent cell has its operands among an operator's inputs.
#pragma once

#include <array>

#include "models/lockstep_port.h"

namespace lockstep {

inline constexpr int kAbsent = -1;

// A position for each gate, from LOCKSTEP_INPUT_GATE. An RNN has only the first.
using ByGate = std::array<int, 4>;
inline constexpr ByGate kNoGates = {kAbsent, kAbsent, kAbsent, kAbsent};

constexpr ByGate FourFrom(int first) { return {first, first + 1, first + 2, first + 3}; }

struct CellInputs {
  ByGate w, r, bias;
  ByGate peephole = kNoGates, norm = kNoGates, aux_w = kNoGates;
  int projection = kAbsent, projection_bias = kAbsent;
  int h, c = kAbsent;
  int sure_gate = 0;  // one that no option takes away, which sizes are read from
};

// W, R, b and h lie in a row.
constexpr CellInputs RnnCell(int first, int aux_w = kAbsent) {
  const auto only = [](int position) { return ByGate{position, kAbsent, kAbsent, kAbsent}; };
  return {.w = only(first),
          .r = only(first + 1),
          .bias = only(first + 2),
          .aux_w = only(aux_w),
          .h = first + 3};
}

// Seventeen weights and biases lie in a row, and so do h and c.
constexpr CellInputs LstmCell(int first, int h, ByGate norm, ByGate aux_w) {
  return {.w = FourFrom(first),
          .r = FourFrom(first + 4),
          .bias = FourFrom(first + 11),
          .peephole = {first + 8, first + 9, kAbsent, first + 10},
          .norm = norm,
          .aux_w = aux_w,
          .projection = first + 15,
          .projection_bias = first + 16,
          .h = h,
          .c = h + 1,
          .sure_gate = LOCKSTEP_OUTPUT_GATE};
}

}  // namespace lockstep
