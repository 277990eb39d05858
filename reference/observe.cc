#include "reference/observe.h"

#include <cmath>

#include "reference/kernels.h"

namespace lockstep::reference {
namespace {

template <typename T>
std::pair<int, int> RangeWith(int start, std::span<T> values) {
  int low = start;
  int high = start;
  for (const int value : values) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return {low, high};
}

void NoteWeights(const lockstep_tensor& matrix, Situations& seen) {
  if (matrix.rank != 2 || matrix.type == LOCKSTEP_FLOAT32) return;
  const auto [low, high] = RangeWith(0, Values<int8_t>(matrix));
  seen.NoteIf(low == -128, Site::kWeight, kMin);
  seen.NoteIf(high == 127, Site::kWeight, kMax);
}

template <typename T>
void NoteIntegerRows(const lockstep_tensor& x, int width, Situations& seen) {
  const int zero = x.zero_point;
  for (int row = 0; row < x.count / width; ++row) {
    const auto [low, high] = RangeWith(zero, Row<T>(x, row, width));
    NoteRowKind(Site::kXRow, low - zero, high - zero, seen);
    seen.NoteIf(low == std::numeric_limits<T>::min(), Site::kOperand, kMin);
    seen.NoteIf(high == std::numeric_limits<T>::max(), Site::kOperand, kMax);
  }
}

void NoteIntegerInput(const lockstep_tensor& x, int width, Situations& seen) {
  if (x.type == LOCKSTEP_UINT8) NoteIntegerRows<uint8_t>(x, width, seen);
  if (x.type == LOCKSTEP_INT8) NoteIntegerRows<int8_t>(x, width, seen);
  if (x.type == LOCKSTEP_INT16) NoteIntegerRows<int16_t>(x, width, seen);
}

void NoteDenseOperands(const lockstep_dense& dense, Situations& seen) {
  if (dense.w.type == LOCKSTEP_INT8) NoteWeights(dense.w, seen);
  NoteIntegerInput(dense.x, dense.inputs, seen);
}

}  // namespace

void NoteScales(std::initializer_list<float> scales, Situations& seen) {
  const auto [smallest, largest] = std::minmax(scales);
  seen.NoteIf(smallest == largest, Site::kScales, kEqual);
  seen.NoteIf(largest >= smallest * 0x1p10, Site::kScales, kExtreme);
}

void NoteFloatOperand(FloatFormat in, float operand, Situations& seen) {
  const FloatLimits format = LimitsOf(in);
  if (std::fabs(operand) >= format.min_normal && std::fabs(operand) < format.max) return;
  seen.NoteIf(std::fabs(operand) == format.max, Site::kOperand, operand > 0 ? kMax : kMin);
  seen.NoteIf(std::isinf(operand), Site::kOperand, kInfinite);
  seen.NoteIf(std::isnan(operand), Site::kOperand, kNan);
  seen.NoteIf(operand != 0 && std::fabs(operand) < format.min_normal, Site::kOperand, kTiny);
}

int64_t NoteCode(const lockstep_tensor& tensor, int64_t code, Situations& seen) {
  seen.NoteIf(code == RangeOf(tensor.type).max, Site::kOperand, kMax);
  seen.NoteIf(code == RangeOf(tensor.type).min, Site::kOperand, kMin);
  return code;
}

void NoteFloatSum(const lockstep_op& op, FloatFormat in, float a, float b, float sum,
                  Situations& seen) {
  const FloatLimits format = LimitsOf(in);
  NoteFloatOperand(in, a, seen);
  NoteFloatOperand(in, b, seen);
  seen.NoteOutside<double>(Site::kSum, sum, -format.max, format.max);
  seen.NoteIf(sum == 0 && a != 0, Site::kSum, kZero);
  seen.NoteIf(sum != 0 && std::fabs(sum) < format.min_normal, Site::kSum, kTiny);
  // At a tie, the number as far from the exact sum on its other side is representable too.
  const double mirrored = 2 * Combine<double>(op.mode, a, b) - sum;
  const bool tie = mirrored != sum && std::fabs(mirrored) <= format.max &&
                   RoundTo(in, static_cast<float>(mirrored)) == mirrored;
  seen.NoteIf(tie, Site::kSum, sum > 0 ? kTiePositive : kTieNegative);
  const auto [low, high] = ActivationRange(op.activation);
  seen.NoteOutside(Site::kActivation, sum, low, high);
}

// Past the first the function is flat in float32, and past the second exp overflows.
void NoteSaturation(Site site, double v, Situations& seen) {
  if (std::fabs(v) <= 17) return;
  seen.NoteOutside(site, v, -17.0, 17.0);
  seen.NoteIf(std::fabs(v) > 89, site, v > 0 ? kFarAbove : kFarBelow);
  seen.NoteIf(std::fabs(v) > 0x1p13, site, kHuge);
}

int64_t Argument(Site site, int64_t v, Situations& seen) {
  seen.NoteIf(v == 0, site, kZero);
  seen.NoteIf(v == INT16_MAX, site, kMax);
  seen.NoteIf(v == INT16_MIN, site, kMin);
  return v;
}

void NoteVariance(int64_t variance, Situations& seen) {
  seen.NoteIf(variance < 16, Site::kVariance,
              variance > 0 ? kTiny : (variance == 0 ? kZero : kNegative));
}

void NoteSquares(std::span<const int64_t> v, Situations& seen) {
  for (; v.size() >= 4; v = v.subspan(4)) {
    const int64_t squares = v[0] * v[0] + v[1] * v[1] + v[2] * v[2] + v[3] * v[3];
    seen.NoteIf(squares > INT32_MAX, Site::kVariance, kFarAbove);
  }
}

void NoteRowKind(Site site, double low, double high, Situations& seen) {
  seen.NoteIf(low == 0 && high == 0, site, kZero);
  seen.NoteIf(low == 0 && high > 0, site, kPositive);
  seen.NoteIf(low < 0 && high == 0, site, kNegative);
}

void NoteOperands(const lockstep_op& op, Situations& seen) {
  const auto& gates = op.lstm.gates;
  for (const lockstep_gate* gate : {&op.rnn, &gates[0], &gates[1], &gates[2], &gates[3]}) {
    NoteWeights(gate->w, seen);
    NoteWeights(gate->r, seen);
  }
  NoteWeights(op.lstm.projection, seen);
  if (IsDense(op.mode)) return NoteDenseOperands(op.dense, seen);
  for (const lockstep_tensor& matrix : op.direction.aux_w) NoteWeights(matrix, seen);
  if (!IsQuantized(op.mode)) return;

  NoteIntegerInput(op.sequence.x, op.sequence.inputs, seen);
  NoteScales(
      {gates[1].w.scale, gates[2].w.scale, gates[3].w.scale, gates[1].r.scale, gates[3].r.scale},
      seen);
}

}  // namespace lockstep::reference
