// Where each LSTM gate lies in a row of fused sums.
#pragma once

#include "models/ops/view.h"
#include "optimized/sequence.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

inline constexpr int kInput = LOCKSTEP_INPUT_GATE;
inline constexpr int kForget = LOCKSTEP_FORGET_GATE;
inline constexpr int kCell = LOCKSTEP_CELL_GATE;
inline constexpr int kOutput = LOCKSTEP_OUTPUT_GATE;
inline constexpr int kGates = 4;

// Gates with a dense R come first, so that R * h covers the start of the row without a gap.
struct GateLayout {
  explicit GateLayout(const lockstep_op& op)
      : first(op.lstm.cifg ? kForget : kInput), width(PaddedWidth(op, op.sequence.cells)) {
    for (int g = first; g < kGates; ++g) {
      if (!IsDiagonal(op.lstm.gates[g])) block[g] = dense++;
    }
    count = dense;
    for (int g = first; g < kGates; ++g) {
      if (IsDiagonal(op.lstm.gates[g])) block[g] = count++;
    }
  }

  int Offset(int gate) const { return block[gate] * width; }
  int RowWidth() const { return RoundUp(count * width, kPanel); }

  int first;  // The gates from this one on are present.
  int width;  // of one gate, with its padding
  int dense = 0, count = 0;
  int block[kGates] = {};
};

}  // namespace lockstep::optimized::LOCKSTEP_ISA
