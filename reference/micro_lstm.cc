// tflite-micro's 8x8 and 16x8 LSTM, which has no CIFG, peephole, projection or layer norm.
#include "reference/activations16.h"
#include "reference/integer_math.h"
#include "reference/integer_sequence.h"
#include "reference/kernels.h"

namespace lockstep::reference {
namespace {

template <typename T, typename Bias>
class MicroCell {
 public:
  MicroCell(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace)
      : sequence_(op.sequence),
        lstm_(op.lstm),
        derived_(Derive(op, arithmetic).lstm),
        math_(arithmetic.single_rounding, seen, trace),
        trace_(trace) {}

  void Step(std::span<T> x, std::span<T> h, std::span<int16_t> c) const {
    std::vector<T> next(h.size());
    for (int j = 0; j < sequence_.cells; ++j) {
      const int64_t i = trace_.Add("i", Sigmoid(GateArgument(LOCKSTEP_INPUT_GATE, j, x, h)));
      const int64_t f = trace_.Add("f", Sigmoid(GateArgument(LOCKSTEP_FORGET_GATE, j, x, h)));
      const int64_t g = trace_.Add("g", Tanh(GateArgument(LOCKSTEP_CELL_GATE, j, x, h), 3));
      const int64_t o = trace_.Add("o", Sigmoid(GateArgument(LOCKSTEP_OUTPUT_GATE, j, x, h)));
      const int64_t kept =
          Rescale16(Site::kForget, f * trace_.Add("c_before", c[j]), derived_.forget);
      trace_.Add("f_times_c", kept);
      const int64_t update =
          trace_.Add("i_times_g", Rescale16(Site::kUpdate, i * g, derived_.update));
      c[j] = math_.Clip(Site::kCellClip, math_.Saturate(Site::kCell, kept + update, 16),
                        derived_.cell_clip);
      trace_.Add("c", c[j]);
      const int64_t product = o * trace_.Add("tanh_c", Tanh(c[j], 15 + derived_.cell_exponent));
      const int64_t code =
          sequence_.h.zero_point + math_.Rescale(Site::kHidden, product, derived_.hidden);
      next[j] = trace_.Add("h", math_.Saturate(Site::kHidden, code, 8 * sizeof(T)));
    }
    std::ranges::copy(next, h.begin());
  }

 private:
  int64_t Sigmoid(int64_t v) const {
    return TableSigmoid16(Argument(Site::kSigmoid, v, math_.seen()));
  }
  int64_t Tanh(int64_t v, int integer_bits) const {
    return TableTanh16(Argument(Site::kTanh, v, math_.seen()), integer_bits);
  }

  int64_t Rescale16(Site site, int64_t v, Multiplier ratio) const {
    return math_.Saturate(site, math_.Rescale(site, v, ratio), 16);
  }

  int64_t Product(Site site, int64_t sum, Multiplier ratio) const {
    return math_.SaturateProduct(
        site, sizeof(T) == 1 ? math_.Rescale(site, sum, ratio) : math_.Rescale64(site, sum, ratio));
  }

  int64_t GateArgument(int index, int j, std::span<T> x, std::span<T> h) const {
    const lockstep_gate& gate = lstm_.gates[index];
    // Any larger bias overflows the rescaling anyway.
    const int64_t bias = Saturate(Values<Bias>(gate.bias)[j], 56);
    const int64_t wx = trace_.Add(index, "_wx", Dot(gate.w, j, x, sequence_.x.zero_point) + bias);
    const int64_t rh = trace_.Add(index, "_rh", Dot(gate.r, j, h, sequence_.h.zero_point));
    const int64_t sum = Product(Site::kWProduct, wx, derived_.gates[index].w) +
                        Product(Site::kRProduct, rh, derived_.gates[index].r);
    return trace_.Add(index, "_argument", math_.Saturate(Site::kGate, sum, 16));
  }

  const lockstep_sequence& sequence_;
  const lockstep_lstm& lstm_;
  const lockstep_derived_lstm derived_;
  const IntegerMath math_;
  Trace& trace_;
};

template <typename T, typename Bias>
void Run(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace) {
  const MicroCell<T, Bias> cell(op, arithmetic, seen, trace);
  ForEachStep<T>(op, seen, trace,
                 [&](int /*batch*/, auto x, auto h, auto c) { cell.Step(x, h, c); });
}

}  // namespace

bool UsesMicroLstm(const lockstep_op& op, const Arithmetic& arithmetic) {
  const lockstep_gate& gate = op.lstm.gates[LOCKSTEP_FORGET_GATE];
  const bool plain =
      !op.lstm.cifg && !op.lstm.projection.present && !gate.peephole.present && !gate.norm.present;
  return op.mode == LOCKSTEP_LSTM_16X8 || (arithmetic.micro_lstm && plain);
}

// As in derive.cc, working in float or in double is part of the definition.
lockstep_derived_lstm DeriveMicroLstm(const lockstep_op& op) {
  const lockstep_sequence& sequence = op.sequence;
  const lockstep_lstm& lstm = op.lstm;
  lockstep_derived_lstm derived = {
      .forget = Split(0x1p-15),  // f is Q0.15
      .update = Split(kGateProductScale / lstm.c.scale),
      .hidden = Split(kGateProductScale / sequence.h.scale),
      .cell_exponent = Log2(lstm.c.scale),
      .cell_clip = lstm.cell_clip > 0 ? ClipCode(lstm.cell_clip, lstm.c.scale, 32767) : -1,
      .proj_clip = -1};
  for (int index = 0; index < 4; ++index) {
    const lockstep_gate& gate = lstm.gates[index];
    // 4096 = 2^12 gives Q3.12. Unlike LiteRT's, these products are not rounded to float32.
    derived.gates[index] = {.w = Split(double{gate.w.scale} * sequence.x.scale * 4096),
                            .r = Split(double{gate.r.scale} * sequence.h.scale * 4096)};
  }
  return derived;
}

void MicroLstm(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen,
               Trace& trace) {
  if (op.mode == LOCKSTEP_LSTM_16X8) return Run<int16_t, int64_t>(op, arithmetic, seen, trace);
  Run<int8_t, int32_t>(op, arithmetic, seen, trace);
}

}  // namespace lockstep::reference
