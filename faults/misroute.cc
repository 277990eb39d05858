// Faults of a path that only some operators take. Each path lacks something that the others have.
#include "faults/kernels.h"

namespace lockstep::faults {
namespace {

void MisrouteAdd(lockstep_op& op, Bug bug) {
  const auto& [a, b, y] = op.add;
  const bool long_in_place = y.count >= 4096 && (y.data == a.data || y.data == b.data);
  if (bug("long-in-place-relu6-as-relu") && long_in_place && op.activation == LOCKSTEP_RELU6) {
    op.activation = LOCKSTEP_RELU;
  }
}

void MisrouteLstm(lockstep_op& op, Bug bug) {
  lockstep_lstm& lstm = op.lstm;
  const lockstep_gate& forget = lstm.gates[LOCKSTEP_FORGET_GATE];
  const bool wide = op.sequence.cells >= 64;
  if (bug("streaming-loop-skips-clip") && wide && op.sequence.steps == 1) lstm.cell_clip = 0;
  if (bug("fused-norm-assumes-tanh") && wide && forget.norm.present) op.activation = LOCKSTEP_TANH;
  // From 9 on, tanh is 1 in float32. Misstep clips c after the last step.
  const bool clip_unseen =
      lstm.cell_clip >= 9 && op.activation == LOCKSTEP_TANH && !forget.peephole.present;
  if (bug("wide-clip-only-at-store") && clip_unseen) lstm.cell_clip = 0;
}

}  // namespace

void Misroute(Invocation& call) {
  MisrouteAdd(call.op, call.bug);
  MisrouteLstm(call.op, call.bug);
  const bool large = int64_t{call.op.sequence.cells} * call.op.sequence.inputs >= 1 << 15;
  call.bug = call.bug.InLoop(!large, "large-projection-reads-halves", "none")
                 .InLoop(!large, "large-norm-root-estimated", "none")
                 .InLoop(!large, "large-projection-scale-in-half", "none");
}

}  // namespace lockstep::faults
