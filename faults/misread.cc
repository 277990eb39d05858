// Faults that come before the arithmetic: in reading the model, and in deriving its multipliers.
#include <cmath>
#include <utility>

#include "faults/rounding.h"
#include "reference/reference.h"

namespace lockstep::faults {
namespace {

bool IsPowerOfTwo(float scale) { return std::ldexp(1.0f, std::ilogb(scale)) == scale; }

bool ScalesArePowersOfTwo(const lockstep_add& add) {
  return IsPowerOfTwo(add.a.scale) && IsPowerOfTwo(add.b.scale) && IsPowerOfTwo(add.y.scale);
}

void MisreadAddOptions(lockstep_op& op, Bug bug) {
  auto& [a, b, y] = op.add;
  const bool equal_scales = a.scale == b.scale && b.scale == y.scale;
  if (bug("add-activation-dropped") || (bug("equal-scales-skip-activation") && equal_scales)) {
    op.activation = LOCKSTEP_NONE;
  }
  if (bug("sign-bit-as-relu6") && op.activation == LOCKSTEP_SIGN_BIT)
    op.activation = LOCKSTEP_RELU6;
  if (bug("same-quantization-raw-sum") && equal_scales && a.zero_point == b.zero_point &&
      b.zero_point == y.zero_point) {
    a.zero_point = 0;
  }
  if (bug("offset-in-8-bits")) b.zero_point = -static_cast<int8_t>(-b.zero_point);
  if (bug("close-scales-merged") && std::fabs(a.scale - b.scale) < 1e-6f) b.scale = a.scale;
  if (bug("pot-must-be-exact") && !ScalesArePowersOfTwo(op.add)) op.mode = LOCKSTEP_ADD_INT16;
  if (bug("pot-flag-ignored") && ScalesArePowersOfTwo(op.add) &&
      y.scale == std::max(a.scale, b.scale)) {
    op.mode = LOCKSTEP_ADD_INT16_SHIFT;
  }
}

void MisreadOperands(lockstep_add& add, const lockstep_add& first, Bug bug) {
  auto& [a, b, y] = add;
  if (bug("runtime-scalar-as-constant")) {
    a.data = first.a.data;
    b.data = first.b.data;
  }
  if (bug("swap-without-quant-params") && b.count < a.count) {
    std::swap(a, b);
    std::swap(a.scale, b.scale);
    std::swap(a.zero_point, b.zero_point);
  }
  if (bug("same-tensor-twice") && a.data == b.data) b.rank = 0;
  for (lockstep_tensor* operand : {&a, &b}) {
    if (bug("lower-rank-misaligned") && operand->rank == 3 && y.rank == 4) {
      std::copy_backward(operand->shape + 1, operand->shape + 3, operand->shape + 4);
      operand->shape[1] = 1;
      operand->rank = 4;
    }
    if (bug("column-taken-for-row") && y.rank > 1 && operand->count == y.shape[y.rank - 1]) {
      operand->shape[0] = operand->count;
      operand->rank = 1;
    }
  }
}

void MisreadLayout(lockstep_sequence& sequence, Bug bug) {
  if (bug("hybrid-time-major-pinned") && !std::exchange(sequence.time_major, 1)) {
    std::swap(sequence.batch, sequence.steps);
  }
  if (bug("step-sees-sequence-shape")) {
    sequence.batch = sequence.x.shape[0];
    sequence.inputs = sequence.x.shape[1];
  }
  if (bug("square-input-batch-major")) {
    sequence.time_major = sequence.x.shape[0] != sequence.batch;
  }
}

void MisreadGate(lockstep_gate& gate, const lockstep_gate& first, Bug bug) {
  if (bug("weights-cached-once") || bug("weights-packed-only-if-moved")) {
    gate.w = first.w;
    gate.r = first.r;
  }
  if (bug("bias-cached-once")) gate.bias = first.bias;
}

void MisreadLstm(lockstep_lstm& lstm, Bug bug) {
  if (bug("clip-never-read")) lstm.cell_clip = 0;
  if (bug("clip-never-read-projection")) lstm.proj_clip = 0;
  if (!lstm.cifg) return;
  lockstep_gate& forget = lstm.gates[LOCKSTEP_FORGET_GATE];
  if (bug("cifg-norm-drops-peephole") && forget.norm.present) forget.peephole = {};
  if (bug("layer-norm-keyed-on-input-gate")) {
    for (lockstep_gate& gate : lstm.gates) gate.norm = {};
  }
}

Multiplier SplitWithAnyShift(double ratio) {
  int exponent = 0;
  const Multiplier fraction = reference::Split(std::frexp(ratio, &exponent));
  return {fraction.multiplier, (fraction.shift + exponent) % 32};
}

void MisderiveRatios(const lockstep_add& add, Bug bug, lockstep_derived_add& derived) {
  if (bug("add-headroom-19")) derived.left_shift = 19;
  const auto split = [&](double ratio) {
    if (bug("add-ratio-in-float-8") || bug("add-ratio-in-float-16")) {
      return reference::Split(static_cast<float>(ratio));
    }
    return bug("shift-count-wraps") ? SplitWithAnyShift(ratio) : reference::Split(ratio);
  };
  const double common = 2.0 * std::max(add.a.scale, add.b.scale);
  derived.a = split(add.a.scale / common);
  derived.b = split(add.b.scale / common);
  derived.y = split(common / std::ldexp(double{add.y.scale}, derived.left_shift));
}

void MisderiveBounds(const lockstep_op& op, Bug bug, lockstep_derived_add& derived) {
  const lockstep_tensor& y = op.add.y;
  const IntegerRange range = RangeOf(y.type);
  const auto code = [&](float real) {
    const float steps = std::clamp(real / y.scale, -2e9f, 2e9f);
    const float whole = bug("bound-truncated")      ? std::trunc(steps)
                        : bug("bound-ties-to-even") ? std::rint(steps)
                                                    : std::round(steps);
    int64_t value = y.zero_point + static_cast<int64_t>(whole);
    if (bug("bound-wraps") && real > 0)
      value = range.min + ((value - range.min) & (range.max - range.min));
    return static_cast<int32_t>(std::clamp(value, range.min, range.max));
  };
  if (op.activation == LOCKSTEP_RELU6) derived.max = code(6);
  if (op.activation == LOCKSTEP_RELU_N1_TO_1) {
    derived.min = code(-1);
    derived.max = code(1);
  }
  if (bug("relu-floor-raw-zero") && op.activation == LOCKSTEP_RELU) derived.min = 0;
  if (bug("quantized-floor-symmetric") && derived.min == range.min) ++derived.min;
}

void MisderiveLstm(const lockstep_op& op, Bug bug, lockstep_derived_lstm& derived) {
  const lockstep_lstm& lstm = op.lstm;
  const lockstep_sequence& sequence = op.sequence;
  const float clip = std::min(lstm.cell_clip / lstm.c.scale, 2e9f);
  if (bug("cell-clip-rounded") && clip >= 1 && clip < 32767) {
    derived.cell_clip = static_cast<int32_t>(std::lround(clip));
  }
  if (bug("cell-clip-code-zero") && clip > 0 && clip < 1)
    derived.cell_clip = -1 - derived.cell_clip;
  if (bug("cell-clip-wraps") && clip > 32767) {
    derived.cell_clip = static_cast<int16_t>(static_cast<int32_t>(clip));
  }
  if (bug("proj-clip-in-state-scale") && derived.proj_clip > 0) {
    derived.proj_clip = static_cast<int32_t>(std::min(lstm.proj_clip / sequence.h.scale, 127.0f));
  }
  for (int index = lstm.cifg; index < 4; ++index) {
    const lockstep_gate& gate = lstm.gates[index];
    if (bug("variance-floor-one")) derived.gates[index].variance_floor = 1;
    if (bug("gate-ratio-in-float")) {
      derived.gates[index].w = reference::Split(gate.w.scale * sequence.x.scale * 4096);
      derived.gates[index].r = reference::Split(gate.r.scale * sequence.h.scale * 4096);
    }
    if (bug("gate-ratio-in-double")) {
      derived.gates[index].w =
          reference::Split(double{gate.w.scale} * sequence.x.scale / gate.unit);
      derived.gates[index].r =
          reference::Split(double{gate.r.scale} * sequence.h.scale / gate.unit);
    }
  }
}

void MisreadSequence(Invocation& call) {
  lockstep_op& op = call.op;
  MisreadLayout(op.sequence, call.bug);
  const int rows = op.sequence.batch * op.sequence.steps;
  call.bug = call.bug.InLoop(std::min({rows, op.sequence.inputs, op.sequence.cells}) >= 32,
                             "large-product-odd-column", "odd-column-dropped");
  MisreadGate(op.rnn, call.first.rnn, call.bug);
  for (int index = 0; index < 4; ++index) {
    MisreadGate(op.lstm.gates[index], call.first.lstm.gates[index], call.bug);
  }
  MisreadLstm(op.lstm, call.bug);
  if (call.bug("relu6-as-relu") && op.activation == LOCKSTEP_RELU6) op.activation = LOCKSTEP_RELU;
}

}  // namespace

void Misread(Invocation& call) {
  if (IsRecurrent(call.op.mode)) return MisreadSequence(call);
  MisreadAddOptions(call.op, call.bug);
  MisreadOperands(call.op.add, call.first.add, call.bug);
}

lockstep_derived Misderive(const lockstep_op& op, Bug bug) {
  lockstep_derived derived = reference::Derive(op, {.micro_lstm = bug.hardware().is_micro});
  if (IsBinary(op.mode)) {
    MisderiveRatios(op.add, bug, derived.add);
    MisderiveBounds(op, bug, derived.add);
  } else if (IsLstm(op.mode)) {
    MisderiveLstm(op, bug, derived.lstm);
  }
  return derived;
}

}  // namespace lockstep::faults
