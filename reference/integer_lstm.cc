// LiteRT's 8x8->16 LSTM. Gate arguments are Q3.12 and gate values Q0.15.
#include "reference/activations16.h"
#include "reference/integer_math.h"
#include "reference/integer_sequence.h"
#include "reference/kernels.h"

namespace lockstep::reference {
namespace {

class Cell {
 public:
  Cell(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace)
      : sequence_(op.sequence),
        lstm_(op.lstm),
        derived_(Derive(op, arithmetic).lstm),
        math_(arithmetic.single_rounding, seen, trace),
        trace_(trace),
        neon_(arithmetic.neon_lstm) {}

  void Step(int batch, std::span<int8_t> x, std::span<int8_t> h, std::span<int16_t> c) const {
    const int n = derived_.cell_exponent;
    const Integers pre_i = lstm_.cifg ? Integers() : GateArgument(LOCKSTEP_INPUT_GATE, x, h, c);
    const Integers pre_f = GateArgument(LOCKSTEP_FORGET_GATE, x, h, c);
    const Integers pre_g = GateArgument(LOCKSTEP_CELL_GATE, x, h, c);
    for (int j = 0; j < sequence_.cells; ++j) {
      const int64_t f = trace_.Add("f", Sigmoid(pre_f[j]));
      // 2^15 - 1 stands for 1.
      const int64_t i = trace_.Add("i", lstm_.cifg ? 32767 - f : Sigmoid(pre_i[j]));
      const int64_t g = trace_.Add("g", Tanh(pre_g[j], 3));
      // f·c has 15 fraction bits too many for c, whose scale is 2^n, and i·g is Q0.30.
      const int64_t kept = math_.Away(Site::kForget, f * trace_.Add("c_before", c[j]), 15);
      trace_.Add("f_times_c", kept);
      const int64_t update = trace_.Add("i_times_g", math_.Away(Site::kUpdate, i * g, 30 + n));
      c[j] = math_.Clip(Site::kCellClip, math_.Saturate(Site::kCell, kept + update, 16),
                        derived_.cell_clip);
      trace_.Add("c", c[j]);
    }

    const Integers pre_o = GateArgument(LOCKSTEP_OUTPUT_GATE, x, h, c);  // with the new c
    // Before a projection LiteRT stores m with its zero point negated, which shows if m saturates.
    const int zero_point = (lstm_.projection.present ? -1 : 1) * lstm_.hidden_zero_point;
    std::vector<int8_t> m(sequence_.cells);
    for (int j = 0; j < sequence_.cells; ++j) {
      const int64_t o = trace_.Add("o", Sigmoid(pre_o[j]));
      const int64_t product = o * trace_.Add("tanh_c", Tanh(c[j], 15 + n));
      const int64_t r = math_.Rescale(Site::kHidden, product, derived_.hidden);
      m[j] = trace_.Add("m", math_.Saturate(Site::kHidden, r + zero_point, 8));
    }
    if (lstm_.projection.present) {
      Project(batch, m, zero_point, h);
    } else {
      std::ranges::copy(m, h.begin());
    }
    for (const int8_t code : h) trace_.Add("h", code);
  }

 private:
  int64_t Sigmoid(int64_t v) const { return Sigmoid16(Argument(Site::kSigmoid, v, math_.seen())); }
  int64_t Tanh(int64_t v, int integer_bits) const {
    return Tanh16(Argument(Site::kTanh, v, math_.seen()), integer_bits);
  }

  // NEON's rounding shift takes ties up, and LiteRT's loops use it on whole groups of 16 values.
  Ties TiesAt(int64_t index, int64_t count) const {
    return neon_ && index < count / 16 * 16 ? Ties::kUp : Ties::kAway;
  }

  // Each term is rescaled on its own, and the sum saturates after each.
  int64_t Accumulate(Site site, int64_t sum, int64_t term, Multiplier ratio,
                     Ties ties = Ties::kAway) const {
    return math_.SaturateProduct(site, sum + math_.Rescale(site, term, ratio, ties));
  }

  Integers GateArgument(int index, std::span<int8_t> x, std::span<int8_t> h,
                        std::span<int16_t> c) const {
    const lockstep_gate& gate = lstm_.gates[index];
    const lockstep_derived_gate& ratios = derived_.gates[index];
    Integers v(sequence_.cells);
    for (int j = 0; j < sequence_.cells; ++j) {
      const int64_t bias = gate.norm.present ? 0 : Values<int32_t>(gate.bias)[j];
      const int64_t wx = trace_.Add(index, "_wx", Dot(gate.w, j, x, sequence_.x.zero_point) + bias);
      const int64_t rh = trace_.Add(index, "_rh", Dot(gate.r, j, h, sequence_.h.zero_point));
      v[j] = Accumulate(Site::kWProduct, 0, wx, ratios.w);
      v[j] = Accumulate(Site::kRProduct, v[j], rh, ratios.r);
      if (gate.peephole.present) {
        v[j] = Accumulate(Site::kPeephole, v[j], Values<int16_t>(gate.peephole)[j] * c[j],
                          ratios.peephole, TiesAt(j, sequence_.cells));
      }
      if (gate.norm.present) trace_.Add(index, "_sum", v[j]);
    }
    if (gate.norm.present) Normalize(gate, ratios, v);
    for (const int64_t argument : v) trace_.Add(index, "_argument", argument);
    return v;
  }

  // The mean and the normalized values have 10 fraction bits (1024 = 2^10), so squares have 20.
  // The last shift of 12 gives Q3.12.
  void Normalize(const lockstep_gate& gate, const lockstep_derived_gate& ratios,
                 Integers& v) const {
    const int64_t count = sequence_.cells;
    int64_t sum = 0;
    int64_t squares = 0;
    for (const int64_t element : v) {
      sum += element;
      squares += element * element;
    }
    const int64_t mean = 1024 * sum / count;
    // 2^20 / count is rounded down, so a large mean can make this negative.
    const int64_t variance = (squares * (Pow2(20) / count) - mean * mean) / Pow2(20);
    NoteVariance(variance, math_.seen());
    NoteSquares(v, math_.seen());
    const Multiplier inverse_deviation =
        InverseSqrt(variance < 1 ? ratios.variance_floor : variance);

    for (int j = 0; j < count; ++j) {
      const Ties ties = TiesAt(j, count);
      const int64_t normal =
          math_.Rescale(Site::kNorm, 1024 * v[j] - mean, inverse_deviation, ties);
      const int64_t weighted =
          math_.In32Bits(Site::kNormWeight,
                         normal * Values<int16_t>(gate.norm)[j] + Values<int32_t>(gate.bias)[j]);
      v[j] = Accumulate(Site::kNormOutput, 0, math_.Shift(Site::kNormWeight, weighted, 10, ties),
                        {ratios.norm.multiplier, ratios.norm.shift + 12}, ties);
    }
  }

  void Project(int batch, std::span<int8_t> m, int zero_point, std::span<int8_t> h) const {
    const int64_t outputs = sequence_.outputs;
    for (int j = 0; j < outputs; ++j) {
      const lockstep_tensor& biases = lstm_.projection_bias;
      const int64_t bias = biases.present ? Values<int32_t>(biases)[j] : 0;
      const int64_t sum = trace_.Add("projection", Dot(lstm_.projection, j, m, zero_point) + bias);
      // Time-major, one loop runs over all the rows of a step.
      const Ties ties = sequence_.time_major
                            ? TiesAt(batch * outputs + j, sequence_.batch * outputs)
                            : TiesAt(j, outputs);
      const int64_t code =
          sequence_.h.zero_point + math_.Rescale(Site::kProjection, sum, derived_.projection, ties);
      // The clip is around the code 0, not around the zero point.
      h[j] = math_.Clip(Site::kProjClip, math_.Saturate(Site::kProjection, code, 8),
                        derived_.proj_clip);
    }
  }

  const lockstep_sequence& sequence_;
  const lockstep_lstm& lstm_;
  const lockstep_derived_lstm derived_;
  const IntegerMath math_;
  Trace& trace_;
  const bool neon_;
};

}  // namespace

void IntegerLstm(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen,
                 Trace& trace) {
  const Cell cell(op, arithmetic, seen, trace);
  ForEachStep<int8_t>(op, seen, trace, [&](auto... arguments) { cell.Step(arguments...); });
}

}  // namespace lockstep::reference
