// From scales to multipliers. Whether a ratio is worked out in float or in double decides the
// multiplier's last bits, so the types here are part of the definition.
#include <cmath>
#include <optional>

#include "base/array.h"
#include "models/ops/checker.h"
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
  if (!IsSum(op.mode))
    return {
        .y = Split(double{a.scale} * b.scale / y.scale), .min = Code(low, y), .max = Code(high, y)};
  const bool shifts = IsShiftPath(op.mode);
  return {.left_shift = left_shift,
          .a = Split(a.scale / common),
          .b = Split(b.scale / common),
          .y = Split(common / std::ldexp(double{y.scale}, left_shift)),
          .a_shift = shifts ? Log2(y.scale) - Log2(a.scale) : 0,
          .b_shift = shifts ? Log2(y.scale) - Log2(b.scale) : 0,
          .min = Code(low, y),
          .max = Code(high, y)};
}

Multiplier DenseMultiplier(const lockstep_dense& dense, float w_scale) {
  return Split(double{dense.x.scale} * w_scale / dense.y.scale);
}

lockstep_derived_dense DeriveDense(const lockstep_op& op) {
  const auto [low, high] = ActivationRange(op.activation);
  return {DenseMultiplier(op.dense, op.dense.w.scale), Code(low, op.dense.y),
          Code(high, op.dense.y)};
}

// The table's index is 24 times the real input, and has 9 fraction bits: 12288 = 24 * 2^9.
lockstep_derived_unary DeriveUnary(const lockstep_op& op) {
  const auto& [a, y] = op.unary;
  if (OpOf(op.mode) == Op::kQuantize && !IsFloat(a.type))
    return {.y = Split(double{a.scale} / y.scale)};
  if (!IsActivation(op.mode) || a.type != LOCKSTEP_INT16) return {};
  if (const int bits = IntegerBitsOfPolynomial(op)) return {.table_factor = 3 << (bits - 3)};
  double factor = 12288.0 * a.scale;
  int shift = 0;
  for (; factor <= 16383.5 && shift < 31; ++shift) factor *= 2;
  return {.table_factor = static_cast<int32_t>(std::min(factor, 2e9)), .table_shift = shift};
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

int IntegerBitsOfPolynomial(const lockstep_op& op) {
  const std::optional<int> exponent = PowerOfTwoExponent(op.unary.a.scale);
  return exponent == -12 ? 3 : exponent == -11 && OpOf(op.mode) == Op::kTanh ? 4 : 0;
}

void DeriveChannels(Decoded& view) {
  if (!IsDense(view.op.mode) || !IsQuantized(view.op.mode) || view.channel_scales.empty()) return;
  for (const float scale : view.channel_scales) {
    const Multiplier ratio = DenseMultiplier(view.op.dense, scale);
    view.channel_multipliers.push_back(ratio.multiplier);
    view.channel_shifts.push_back(ratio.shift);
  }
  view.op.channels.multipliers = view.channel_multipliers.data();
  view.op.channels.shifts = view.channel_shifts.data();
}

lockstep_derived Derive(const lockstep_op& op, const Arithmetic& arithmetic) {
  if (!IsQuantized(op.mode)) return {};
  if (op.part_count > 0) return Derive(*op.parts[0], arithmetic);
  if (IsBinary(op.mode)) return {.add = DeriveAdd(op)};
  if (IsUnary(op.mode)) return {.unary = DeriveUnary(op)};
  if (IsDense(op.mode)) return {.dense = DeriveDense(op)};
  return {.lstm = UsesMicroLstm(op, arithmetic) ? DeriveMicroLstm(op) : DeriveLiteRtLstm(op)};
}

}  // namespace lockstep::reference
