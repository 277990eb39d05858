// One step of the integer LSTMs: LiteRT's 8x8->16, and tflite-micro's of 8 and 16 bits.
#include <cmath>
#include <cstdlib>
#include <vector>

#include "faults/rounding.h"
#include "reference/activations16.h"
#include "reference/kernels.h"

namespace lockstep::faults {
namespace {

using Integers = std::vector<int64_t>;
using Cells = std::span<int16_t>;

// A limit below zero turns clipping off.
int64_t Clip(int64_t x, int64_t limit) { return limit < 0 ? x : std::clamp(x, -limit, limit); }

int64_t InQ15(double v) { return Saturate(std::llround(v * 32768), 16); }

int64_t TrueTanh16(int64_t v, int integer_bits) {
  return InQ15(std::tanh(std::ldexp(v, integer_bits - 15)));
}

class FixedPointCell {
 public:
  explicit FixedPointCell(const Invocation& call)
      : call_(call),
        bug_(call.bug),
        sequence_(call.op.sequence),
        lstm_(call.op.lstm),
        derived_(Misderive(call.op, call.bug).lstm),
        wide_(call.op.mode == LOCKSTEP_LSTM_16X8),
        micro_(reference::UsesMicroLstm(call.op, {.micro_lstm = bug_.hardware().is_micro})),
        winds_up_(bug_("cell-winds-up") && sequence_.steps >= 16 && derived_.cell_exponent >= -12 &&
                  derived_.cell_clip < 0) {}

  void operator()(const Step& step) {
    const Cells c = Values<int16_t>(step.c);
    std::vector<int16_t> old(c.begin(), c.end());
    std::vector<int16_t> unclipped = NextCell(step);
    for (int j = 0; j < sequence_.cells; ++j) c[j] = Clip(unclipped[j], derived_.cell_clip);

    const Cells seen = bug_("peephole-sees-unclipped-cell") ? unclipped
                       : bug_("peephole-sees-stale-cell")   ? old
                                                            : c;
    Integers m = Argument(LOCKSTEP_OUTPUT_GATE, step, seen);
    for (int j = 0; j < sequence_.cells; ++j) {
      m[j] = Rescale(Sigmoid(m[j]) * CellTanh(c[j]), derived_.hidden, TiesUpIf("hidden-ties-up"));
    }
    if (lstm_.projection.present) return Project(m, step);
    const int zero_point = wide_ ? 0 : lstm_.hidden_zero_point;
    const int clip = bug_("proj-clip-without-projection") ? derived_.proj_clip : -1;
    for (int j = 0; j < sequence_.cells; ++j)
      Store(step.h, j, Clip(Hidden(m[j], zero_point), clip));
  }

 private:
  Rounding TiesUpIf(Bug::Name name) const {
    if (bug_(name)) return Rounding::kTiesUp;
    if (bug_("lstm-rounds-once")) return Rounding::kOnce;
    return bug_("lstm-product-ties-away") ? Rounding::kProductTiesAway : Rounding::kRight;
  }

  int64_t Sigmoid(int64_t v) const {
    const double real = std::ldexp(v, -12);
    if (bug_("hard-sigmoid")) return InQ15(std::max(0.2 * real + 0.5, 0.0));
    if (bug_.hardware().exact_integers) return InQ15(1 / (1 + std::exp(-real)));
    if (bug_("sigmoid-of-zero") && v == 0) return 32767 - reference::Sigmoid16(v);
    return micro_ ? reference::TableSigmoid16(v) : reference::Sigmoid16(v);
  }

  int64_t Tanh(int64_t v, int integer_bits) const {
    const auto tanh = bug_.hardware().exact_integers ? TrueTanh16
                      : micro_                       ? reference::TableTanh16
                                                     : reference::Tanh16;
    if (bug_("tanh-of-minimum") && v < 0) return -tanh(Wrap(-v, 16), integer_bits);
    return tanh(v, integer_bits);
  }

  int64_t CellTanh(int16_t& c) const {
    const int integer_bits = 15 + derived_.cell_exponent;
    if (bug_("tanh-five-integer-bits")) return Tanh(c, std::min(integer_bits, 5));
    if (integer_bits >= 3) return Tanh(c, integer_bits);
    if (bug_("negative-tanh-shift")) return Tanh(c, 6 - integer_bits);
    if (bug_("cell-truncated-before-tanh")) return Tanh(c >>= 3 - integer_bits, 3);
    if (bug_("tanh-input-truncated")) return Tanh(c >> 1, integer_bits + 1);
    return Tanh(c, integer_bits);
  }

  int64_t NarrowedUpdate(int64_t product, Rounding rounding) const {
    const int64_t update = Rescale(product, derived_.update, rounding);
    if (bug_("update-added-unsaturated")) return update;
    return bug_("update-not-saturated") ? Wrap(update, 16) : Saturate(update, 16);
  }

  int64_t WindUp(int j, int64_t f, int64_t sum) {
    sum += ShiftAway(f * excess_[j], 15);
    excess_[j] = sum - Saturate(sum, 16);
    return Saturate(sum, 16);
  }

  void HoldLatchedVectors(const Integers& pre_f, Cells c, Cells next) const {
    constexpr int kLanes = 8;
    const int limit = derived_.cell_clip < 0 ? 32767 : derived_.cell_clip;
    const auto latched = [&](int j) { return pre_f[j] == 32767 && std::abs(c[j]) >= limit; };
    for (int j = 0; j + kLanes <= sequence_.cells; j += kLanes) {
      if (std::ranges::all_of(std::views::iota(j, j + kLanes), latched))
        std::copy_n(&c[j], kLanes, &next[j]);
    }
  }

  // Before its clip.
  std::vector<int16_t> NextCell(const Step& step) {
    const Cells c = Values<int16_t>(step.c);
    const Integers pre_i = lstm_.cifg ? Integers() : Argument(LOCKSTEP_INPUT_GATE, step, c);
    const Integers pre_f = Argument(LOCKSTEP_FORGET_GATE, step, c);
    const Integers pre_g = Argument(LOCKSTEP_CELL_GATE, step, c);
    const bool relu = bug_("integer-relu-honoured") && call_.op.activation == LOCKSTEP_RELU;
    const int64_t one = bug_("cifg-one-is-32768") ? 32768 : 32767;
    const Rounding of_forget = TiesUpIf("forget-ties-up");
    if (winds_up_ && step.time == 0) excess_.assign(sequence_.cells, 0);
    std::vector<int16_t> next(sequence_.cells);
    for (int j = 0; j < sequence_.cells; ++j) {
      const bool in_loop = InWideLoop(j, sequence_);
      const Rounding of_update =
          bug_("wide-loop-update-ties") && in_loop ? Rounding::kTiesUp : TiesUpIf("update-ties-up");
      const bool wraps = bug_("cell-wraps") || (bug_("wide-loop-cell-wraps") && in_loop);
      const int64_t f = Sigmoid(pre_f[j]);
      const int64_t i = lstm_.cifg ? one - f : Sigmoid(pre_i[j]);
      const int64_t g = relu ? std::clamp<int64_t>(8 * pre_g[j], 0, 32767) : Tanh(pre_g[j], 3);
      const int64_t sum = micro_ ? Saturate(Rescale(f * c[j], derived_.forget, of_forget), 16) +
                                       NarrowedUpdate(i * g, of_update)
                                 : Shift(f * c[j], 15, of_forget) +
                                       Shift(i * g, 30 + derived_.cell_exponent, of_update);
      next[j] = wraps                          ? Wrap(sum, 16)
                : bug_("cell-floor-symmetric") ? Clip(sum, 32767)
                                               : Saturate(sum, 16);
      if (winds_up_) next[j] = WindUp(j, f, sum);
    }
    if (bug_("latched-vector-skipped")) HoldLatchedVectors(pre_f, c, next);
    return next;
  }

  int64_t Bias(const lockstep_gate& gate, int j) const {
    if (bug_("tail-loads-full-vector")) {
      [[maybe_unused]] const volatile int64_t last_lane = Load(gate.bias, j / 4 * 4 + 3);
    }
    const int64_t bias = Saturate(Load(gate.bias, BiasIndex(j, bug_)), 56);
    return bug_("bias-in-32-bits") ? Wrap(bias, 32) : bias;
  }

  int64_t Dot(const lockstep_tensor& matrix, const lockstep_tensor& packed, int row,
              const lockstep_tensor& v) const {
    if (!wide_) return Dot8(matrix, packed, row, Values<int8_t>(v), v.zero_point, bug_);
    const auto weights = Row<int8_t>(Packed(matrix, packed, row, bug_), row, v.count);
    const auto [begin, end] = ColumnsOf(v.count, bug_);
    int64_t sum = 0;
    for (int j = begin; j < end; ++j) sum += weights[j] * Values<int16_t>(v)[j];
    return bug_("accumulator-in-32-bits") ? Wrap(sum, 32) : sum;
  }

  // 16x8 cuts the multiplier to 16 bits and rounds ties up, so there the wrong rule is "away".
  int64_t RescaleProduct(int64_t x, Multiplier ratio, Bug::Name other_ties) const {
    if (bug_("product-doubled-in-32-bits")) x = Wrap(x, 31 - std::clamp(ratio.shift, 0, 30));
    if (!wide_) return Rescale(x, ratio, TiesUpIf(other_ties));
    x = Saturate(x, 48);
    const int shift = std::max(15 - ratio.shift, 1);
    if (bug_("multiplier-not-cut")) {
      return ShiftUp(static_cast<int64_t>(__int128{x} * ratio.multiplier >> 16), shift);
    }
    const int64_t rounded = ShiftUp(ratio.multiplier, 16);
    const int64_t fraction =
        bug_("multiplier-rounds-to-32768") ? Wrap(rounded, 16) : Saturate(rounded, 16);
    if (bug_("rescaling-narrows-early")) return (Wrap(x * fraction >> (shift - 1), 32) + 1) >> 1;
    if (bug_("guard-bits-wrap")) return Wrap(ShiftUp(x * fraction, shift), 24);
    return bug_(other_ties) ? ShiftAway(x * fraction, shift) : ShiftUp(x * fraction, shift);
  }

  Integers Argument(int index, const Step& step, Cells c) const {
    const lockstep_gate& gate = lstm_.gates[index];
    const lockstep_gate& packed = call_.first.lstm.gates[index];
    const lockstep_derived_gate& ratios = derived_.gates[index];
    const int peepholes = bug_("peephole-over-outputs") ? sequence_.outputs : sequence_.cells;
    Integers v(sequence_.cells);
    for (int j = 0; j < sequence_.cells; ++j) {
      const int64_t bias = gate.norm.present ? 0 : Bias(gate, j);
      int64_t wx =
          RescaleProduct(Dot(gate.w, packed.w, j, step.x) + bias, ratios.w, "input-product-ties");
      int64_t rh =
          RescaleProduct(Dot(gate.r, packed.r, j, step.h), ratios.r, "recurrent-product-ties");
      if (!bug_("input-product-unsaturated")) wx = Saturate(wx, 16);
      if (micro_ != bug_("recurrent-product-saturation")) rh = Saturate(rh, 16);
      v[j] = Saturate(wx + rh, 16);
      if (!gate.peephole.present || j >= peepholes) continue;
      const int64_t pc =
          Rescale(Load(gate.peephole, j) * c[j], ratios.peephole, TiesUpIf("peephole-ties-up"));
      v[j] = Saturate(v[j] + (bug_("peephole-saturated-alone") ? Saturate(pc, 16) : pc), 16);
    }
    if (gate.norm.present) Normalize(gate, ratios, v);
    return v;
  }

  int64_t SumOfSquares(const Integers& v) const {
    int64_t squares = 0;
    for (size_t start = 0; start < v.size(); start += 4) {
      int64_t four = 0;
      for (size_t j = start; j < std::min(start + 4, v.size()); ++j) four += v[j] * v[j];
      squares += bug_("squares-wrap-in-fours") ? Wrap(four, 32) : four;
    }
    return squares;
  }

  void Normalize(const lockstep_gate& gate, const lockstep_derived_gate& ratios,
                 Integers& v) const {
    const int64_t count = sequence_.cells;
    int64_t sum = 0;
    for (const int64_t element : v) sum += 1024 * element;
    const int64_t mean = sum / count - (bug_("mean-rounded-down") && sum % count < 0);
    const int64_t mean_square = bug_("variance-divided-exactly")
                                    ? SumOfSquares(v) * Pow2(20) / count
                                    : SumOfSquares(v) * (Pow2(20) / count);
    const int64_t variance = (mean_square - mean * mean) / Pow2(20);
    const Multiplier inverse =
        reference::InverseSqrt(variance < 1 ? ratios.variance_floor : variance);
    for (int j = 0; j < count; ++j) {
      const int64_t normal = Rescale(1024 * v[j] - mean, inverse, TiesUpIf("norm-ties-up"));
      const int64_t weighted = Wrap(normal * Load(gate.norm, j) + Bias(gate, j), 32);
      const int64_t result = Rescale(Shift(weighted, 10, TiesUpIf("norm-weight-ties-up")),
                                     {ratios.norm.multiplier, ratios.norm.shift + 12},
                                     TiesUpIf("norm-output-ties-up"));
      v[j] = bug_("norm-output-wraps") ? Wrap(result, 16) : Saturate(result, 16);
    }
  }

  int64_t Hidden(int64_t value, int zero_point) const {
    if (bug_("hidden-narrowed-first")) value = Saturate(value, 8);
    if (bug_("hidden-zero-point-sign")) zero_point = -zero_point;
    return Saturate(value + zero_point, wide_ ? 16 : 8);
  }

  void Project(const Integers& hidden, const Step& step) const {
    const int zero_point = (bug_("hidden-not-mirrored") ? 1 : -1) * lstm_.hidden_zero_point;
    std::vector<int8_t> m;
    for (const int64_t value : hidden) m.push_back(static_cast<int8_t>(Hidden(value, zero_point)));
    const int centre = bug_("proj-clip-around-zero-point") ? step.h.zero_point : 0;
    const Bug in_dot =
        bug_.InLoop(sequence_.cells >= 16, "projection-row-sums-kept", "row-sums-cached-once");
    for (int j = 0; j < ProjectedOutputs(sequence_, bug_); ++j) {
      const int64_t bias = lstm_.projection_bias.present ? Load(lstm_.projection_bias, j) : 0;
      const int64_t sum =
          bias + Dot8(lstm_.projection, call_.first.lstm.projection, j, m, zero_point, in_dot);
      int64_t code =
          step.h.zero_point + Rescale(sum, derived_.projection, TiesUpIf("projection-ties-up"));
      if (bug_("projection-onto-stale-output")) code += Load(step.y, j);
      if (bug_("projection-narrowed-first")) code = Wrap(code, 16);
      Store(step.h, j, centre + Clip(Saturate(code, 8) - centre, derived_.proj_clip));
    }
  }

  const Invocation& call_;
  const Bug bug_;
  const lockstep_sequence& sequence_;
  const lockstep_lstm& lstm_;
  const lockstep_derived_lstm derived_;
  const bool wide_;  // 16x8
  const bool micro_;
  const bool winds_up_;
  Integers excess_;  // of a c that winds up, over its 16 bits
};

}  // namespace

Cell IntegerCell(const Invocation& call) { return FixedPointCell(call); }

}  // namespace lockstep::faults
