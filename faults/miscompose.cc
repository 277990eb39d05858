// Faults in how a bidirectional operator is put together from its two parts.
#include <utility>

#include "faults/kernels.h"

namespace lockstep::faults {
namespace {

void MisplaceOutputs(lockstep_op& forward, lockstep_op& backward, Bug bug) {
  if (backward.direction.y_offset == 0) return;  // not merged
  if (bug("merge-halves-swapped")) {
    forward.direction.y_offset = backward.sequence.outputs;
    backward.direction.y_offset = 0;
  }
  if (bug("merge-offset-by-own-width"))
    backward.direction.y_offset = std::min(backward.sequence.outputs, forward.sequence.outputs);
  if (bug("merge-offset-by-cells"))
    backward.direction.y_offset = std::min(forward.sequence.cells, forward.sequence.outputs);
}

void MisrouteAux(lockstep_op& forward, lockstep_op& backward, Bug bug) {
  if (bug("aux-not-passed-backward") && !forward.sequence.time_major)
    backward.sequence.x = forward.sequence.x;
  if (bug("aux-for-x-in-both")) forward.sequence.x = backward.sequence.x;
  if (bug("aux-weights-ignored")) forward.direction.aux = {};
  if (bug("aux-weights-ignored") || bug("aux-forward-only")) backward.direction.aux = {};
  for (int gate = 0; gate < 4; ++gate) {
    lockstep_tensor& own = backward.direction.aux_w[gate];
    const lockstep_tensor& other = forward.direction.aux_w[gate];
    if (bug("aux-weights-of-forward") && own.count == other.count) own = other;
    if (bug("aux-scale-of-w"))
      own.scale = (backward.rnn.w.present ? backward.rnn : backward.lstm.gates[gate]).w.scale;
  }
}

void MixUpOptions(const lockstep_op& forward, lockstep_op& backward, Bug bug) {
  if (bug("backward-scale-of-forward")) {
    backward.rnn.r.scale = forward.rnn.r.scale;
    backward.lstm.gates[LOCKSTEP_CELL_GATE].r.scale =
        forward.lstm.gates[LOCKSTEP_CELL_GATE].r.scale;
  }
  if (bug("backward-clip-unset")) backward.lstm.cell_clip = 0;
  if (bug("cifg-keyed-on-forward")) backward.lstm.cifg |= forward.lstm.cifg;
  if (bug("projection-keyed-on-forward") && !forward.lstm.projection.present)
    backward.lstm.projection = {};
  if (bug("peephole-keyed-on-forward") &&
      !forward.lstm.gates[LOCKSTEP_FORGET_GATE].peephole.present) {
    for (lockstep_gate& gate : backward.lstm.gates) gate.peephole = {};
  }
}

void MixUpStates(lockstep_op& forward, lockstep_op& backward, Bug bug) {
  if (forward.sequence.h.count != backward.sequence.h.count) return;
  if (bug("backward-shares-h")) backward.sequence.h = forward.sequence.h;
  if (bug("backward-shares-c")) backward.lstm.c = forward.lstm.c;
  if (bug("states-exchanged")) {
    std::swap(forward.sequence.h, backward.sequence.h);
    std::swap(forward.lstm.c, backward.lstm.c);
  }
}

}  // namespace

void Miscompose(lockstep_op& forward, lockstep_op& backward, Bug bug) {
  MisplaceOutputs(forward, backward, bug);
  MisrouteAux(forward, backward, bug);
  MixUpOptions(forward, backward, bug);
  MixUpStates(forward, backward, bug);
}

}  // namespace lockstep::faults
