// From scales to multipliers. Whether a ratio is worked out in float or in double decides the
// multiplier's last bits, so the types here are part of the definition.
#include <cmath>

#include "base/array.h"
#include "models/ops/mode.h"
#include "reference/integer_math.h"
#include "reference/kernels.h"

namespace lockstep::reference {
namespace {

int32_t Code(float real, const lockstep_tensor& y) {
  const IntegerRange range = RangeOf(y.type);
  const double code = y.zero_point + double{std::round(real / y.scale)};
  return static_cast<int32_t>(std::clamp<double>(code, range.min, range.max));
}

lockstep_derived_add DeriveAdd(const lockstep_op& op) {
  const auto& [a, b, y] = op.add;
  // The fraction bits of the common scale. A shifted operand of 9 or 16 bits still fits 32.
  const int left_shift = y.type == LOCKSTEP_INT16 ? 15 : 20;
  const double common = 2.0 * std::max(a.scale, b.scale);
  const auto [low, high] = ActivationRange(op.activation);
  const bool shifts = op.mode == LOCKSTEP_ADD_INT16_SHIFT;
  return {.left_shift = left_shift,
          .a = Split(a.scale / common),
          .b = Split(b.scale / common),
          .y = Split(common / std::ldexp(double{y.scale}, left_shift)),
          .a_shift = shifts ? Log2(y.scale) - Log2(a.scale) : 0,
          .b_shift = shifts ? Log2(y.scale) - Log2(b.scale) : 0,
          .min = Code(low, y),
          .max = Code(high, y)};
}

int32_t OffIfZero(int32_t clip) { return clip == 0 ? -1 : clip; }

lockstep_derived_lstm DeriveLiteRtLstm(const lockstep_op& op) {
  const lockstep_sequence& sequence = op.sequence;
  const lockstep_lstm& lstm = op.lstm;
  const int cell_exponent = Log2(lstm.c.scale);
  lockstep_derived_lstm derived = {
      .hidden = Split(static_cast<float>(kGateProductScale / lstm.hidden_scale)),
      .projection = Split(lstm.projection.scale * lstm.hidden_scale / sequence.h.scale),
      .cell_exponent = cell_exponent,
      .cell_clip = OffIfZero(ClipCode(lstm.cell_clip, lstm.c.scale, 32767)),
      .proj_clip =
          OffIfZero(lstm.proj_clip > 0 ? ClipCode(lstm.proj_clip, sequence.y.scale, 127) : 0)};
  for (int index = lstm.cifg; index < 4; ++index) {
    const lockstep_gate& gate = lstm.gates[index];
    const double peephole = std::ldexp(double{gate.peephole.scale}, cell_exponent) / gate.unit;
    derived.gates[index] = {
        .w = Split(gate.w.scale * sequence.x.scale / gate.unit),
        .r = Split(gate.r.scale * sequence.h.scale / gate.unit),
        .peephole = Split(static_cast<float>(peephole)),
        .norm = Split(gate.norm.scale),
        // LiteRT's stand-in for a variance below 1; 2e9 only keeps it within 32 bits.
        .variance_floor = static_cast<int32_t>(std::clamp(10000 * gate.norm.scale, 1.0f, 2e9f))};
  }
  return derived;
}

}  // namespace

lockstep_derived Derive(const lockstep_op& op, const Arithmetic& arithmetic) {
  if (!IsQuantized(op.mode)) return {};
  if (op.part_count > 0) return Derive(*op.parts[0], arithmetic);
  if (IsBinary(op.mode)) return {.add = DeriveAdd(op)};
  return {.lstm = UsesMicroLstm(op, arithmetic) ? DeriveMicroLstm(op) : DeriveLiteRtLstm(op)};
}

}  // namespace lockstep::reference
