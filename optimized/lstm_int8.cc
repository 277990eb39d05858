// Integer 8x8->16 LSTM, bit for bit as in LiteRT.
#include "optimized/activation.h"
#include "optimized/activation16.h"
#include "optimized/cell16.h"
#include "optimized/gates.h"
#include "optimized/layer_norm16.h"
#include "optimized/matrix.h"
#include "optimized/recurrence.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

struct GateScaling {
  Rescaler w, r, peephole;
  LayerNorm16 norm;
};

struct Scaling {
  GateScaling gates[kGates];
  Rescaler hidden, projection;
  int cell_bits;  // before the point
  Range<int16_t> cell_range, projection_range;
};

// A clip whose code is 0 is off.
Range<int16_t> ClipRange(int32_t code) {
  if (code == 0) return {INT16_MIN, INT16_MAX};
  return {static_cast<int16_t>(-code), static_cast<int16_t>(code)};
}

// Which ratios are worked out in float and which in double is part of the definition.
Scaling DeriveScaling(const lockstep_op& op) {
  const lockstep_sequence& s = op.sequence;
  const lockstep_lstm& lstm = op.lstm;
  Scaling scaling{};
  scaling.cell_bits = CellIntegerBits(lstm);
  const double cell_scale = 1.0 / (1 << (15 - scaling.cell_bits));
  for (int g = lstm.cifg ? kForget : kInput; g < kGates; ++g) {
    const lockstep_gate& gate = lstm.gates[g];
    scaling.gates[g] = {Rescaler(gate.w.scale * s.x.scale / gate.unit),
                        Rescaler(gate.r.scale * s.h.scale / gate.unit),
                        Rescaler(static_cast<float>(cell_scale * gate.peephole.scale / gate.unit)),
                        LayerNorm16(gate.norm.scale)};
  }
  scaling.hidden = Rescaler(static_cast<float>(kGateProductScale / lstm.hidden_scale));
  scaling.cell_range = ClipRange(CellClipCode(lstm));
  if (lstm.projection.present) {
    scaling.projection = Rescaler(lstm.projection.scale * lstm.hidden_scale / s.h.scale);
    scaling.projection_range =
        ClipRange(lstm.proj_clip > 0 ? TruncateUpTo(lstm.proj_clip / s.y.scale, INT8_MAX) : 0);
  }
  return scaling;
}

// sat16(sum + term), for a vector of sums. A term beyond 2^16 saturates any sum, so limiting it
// avoids overflow.
I16 AddTerms(const int16_t* sums, I32 low_terms, I32 high_terms) {
  const auto wide = LoadWide(sums);
  return Narrow(wide[0] + Clamp(low_terms, -65536, 65536),
                wide[1] + Clamp(high_terms, -65536, 65536));
}

// a * b / 2^15 with ties away from zero, for a >= 0. Negated twice, a tie goes down.
I16 MulHighAway(I16 a, I16 b) {
  const I16 sign = b >> 15;
  return (MulHigh((a ^ sign) - sign, b) ^ sign) - sign;
}

// Stores sat8(clamp(value + zero_point)) for the lanes of two vectors.
void StoreCodes(int8_t* to, I32 low, I32 high, int32_t zero_point, Range<int16_t> range) {
  const I16 sum = AddSaturated(Narrow(low, high), Splat<I16>(static_cast<int16_t>(zero_point)));
  const I16 clamped = Clamp(sum, range.low, range.high);
  const I8 codes = Narrow(clamped, clamped);
  std::memcpy(to, &codes, kPanel);
}

class Int8LstmKernel : public Recurrence<int8_t, int16_t> {
 public:
  Int8LstmKernel(const lockstep_op& op, Memory& memory)
      : Recurrence(op, memory),
        layout_(op),
        w_(InputShape(op, layout_.count, s_.x), memory),
        r_(RecurrentShape(op, layout_.count), memory),
        projection_(ProjectionShape(op), memory),
        scaling_(memory.persistent.Take<Scaling>()),
        start_(TakeRows<int32_t>(memory.persistent, kGates, layout_.width)),
        norm_bias_(TakeRows<int32_t>(memory.persistent, kGates, layout_.width)),
        norm_(TakeRows<int16_t>(memory.persistent, kGates, layout_.width)),
        peephole_(TakeRows<int16_t>(memory.persistent, kGates, layout_.width)),
        projection_bias_(memory.persistent.Take<int32_t>(RoundUp(s_.outputs, kPanel))),
        input_sums_(TakeRows<int32_t>(memory.scratch, ChunkRows(s_), layout_.RowWidth() + kPanel)),
        sums_(
            TakeRows<int32_t>(memory.scratch, BatchRows(s_),
                              std::max(layout_.RowWidth(), RoundUp(s_.outputs, kPanel)) + kPanel)),
        arguments_(TakeRows<int16_t>(memory.scratch, kGates, layout_.width)),
        gates_(TakeRows<int16_t>(memory.scratch, kGates, layout_.width)) {}

  void Pack() {
    *scaling_ = DeriveScaling(op_);
    for (int g = layout_.first; g < kGates; ++g) {
      const lockstep_gate& gate = lstm_.gates[g];
      w_.Pack(layout_.block[g], gate.w);
      r_.Pack(layout_.block[g], gate.r);
      CopyPadded({}, start_[g], layout_.width);
      CopyPadded(gate.bias, gate.norm.present ? norm_bias_[g] : start_[g], layout_.width);
      CopyPadded(gate.norm, norm_[g], layout_.width);
      CopyPadded(gate.peephole, peephole_[g], layout_.width);
    }
    if (lstm_.projection.present) {
      projection_.Pack(0, lstm_.projection);
      CopyPadded(lstm_.projection_bias, projection_bias_, RoundUp(s_.outputs, kPanel));
    }
  }

  // Leaves the rescaled sums, which have 16 bits, at the start of each row of input_sums_. The
  // gates lie in order, so none is overwritten before it is read.
  void MultiplyInputs(const Chunk& chunk) {
    w_.Multiply(chunk.In<int8_t>(s_.x).rows, chunk.count, s_.x.zero_point, input_sums_);
    const int width = layout_.width;
    for (int g = layout_.first; g < kGates; ++g) {
      const Rescaler w = scaling_->gates[g].w;
      const int32_t* start = start_[g];
      for (int row = 0; row < chunk.count; ++row) {
        const int32_t* sums = input_sums_[row] + layout_.Offset(g);
        int16_t* rescaled = input_sums_.As<int16_t>()[row] + layout_.Offset(g);
        const auto at = [&](int j) { return w(Load(sums + j) + Load(start + j)); };
        for (int j = 0; j < width; j += kPanel) Store(rescaled + j, Narrow(at(j), at(j + kLanes)));
      }
    }
  }

  void MultiplyState(int /*offset*/, int count) {
    r_.Multiply(h_.pointers(), count, s_.h.zero_point, sums_);
  }

  void UpdateOutputs(int offset, int count) {
    const Rows<int16_t> inputs = input_sums_.As<int16_t>().From(offset);
    const int width = layout_.width, first = layout_.first;
    // Only its peephole makes the output gate wait for the new cell.
    const bool output_waits = lstm_.gates[kOutput].peephole.present;
    const auto output_gate = [&](int r) {
      SumGate(kOutput, r, inputs[r]);
      Sigmoid16(arguments_[kOutput], width, gates_[kOutput]);
    };
    for (int r = 0; r < count; ++r) {
      for (int g = first; g < kOutput; ++g) SumGate(g, r, inputs[r]);
      // The input and forget gates are neighbours.
      Sigmoid16(arguments_[first], (kCell - first) * width, gates_[first]);
      Tanh16(arguments_[kCell], width, 3, gates_[kCell]);
      if (!output_waits) output_gate(r);
      UpdateCell(c_[r]);
      if (output_waits) output_gate(r);
      Tanh16(c_[r], width, scaling_->cell_bits, gates_[kCell]);
      Output(gates_[kOutput], gates_[kCell], r);
    }
    if (lstm_.projection.present) Project(count);
  }

 private:
  // Leaves the argument of the gate's activation in arguments_[g].
  void SumGate(int g, int row, const int16_t* input_row) {
    const GateScaling& scaling = scaling_->gates[g];
    const int16_t* input = input_row + layout_.Offset(g);
    const int32_t* recurrent = sums_[row] + layout_.Offset(g);
    int16_t* gate = arguments_[g];
    const int width = layout_.width;
    const Rescaler r = scaling.r;
    for (int j = 0; j < width; j += kPanel) {
      Store(gate + j, AddTerms(input + j, r(Load(recurrent + j)), r(Load(recurrent + j + kLanes))));
    }
    if (lstm_.gates[g].peephole.present) {
      const Rescaler peephole = scaling.peephole;
      for (int j = 0; j < width; j += kPanel) {
        const auto term = MultiplyWide(Load(peephole_[g] + j), Load(c_[row] + j));
        Store(gate + j, AddTerms(gate + j, peephole(term[0]), peephole(term[1])));
      }
    }
    if (lstm_.gates[g].norm.present) scaling.norm.Apply(gate, norm_[g], norm_bias_[g], s_.cells);
  }

  void UpdateCell(int16_t* c) const {
    const Rows<int16_t> gates = gates_;
    const Range range = scaling_->cell_range;
    const int update_shift = 15 + scaling_->cell_bits;  // from Q0.30 to the format of c
    const bool coupled = lstm_.cifg;
    for (int j = 0, width = layout_.width; j < width; j += kPanel) {
      const I16 f = Load(gates[kForget] + j);
      const I16 i = coupled ? 32767 - f : Load(gates[kInput] + j);  // 1 - f in Q0.15
      const auto added = MultiplyWide(i, Load(gates[kCell] + j));
      const I16 sum = AddSaturated(
          MulHighAway(f, Load(c + j)),
          Narrow(ShiftAway(added[0], update_shift), ShiftAway(added[1], update_shift)));
      Store(c + j, Clamp(sum, range.low, range.high));
    }
  }

  // Before a projection, LiteRT stores the result with its zero point negated.
  void Output(const int16_t* gate, const int16_t* tanh_of_cell, int row) const {
    const bool projected = lstm_.projection.present;
    int8_t* codes = projected ? m_[row] : h_[row];
    const int32_t zero_point = projected ? -lstm_.hidden_zero_point : lstm_.hidden_zero_point;
    const Rescaler rescale = scaling_->hidden;
    for (int j = 0, width = layout_.width; j < width; j += kPanel) {
      const auto product = MultiplyWide(Load(gate + j), Load(tanh_of_cell + j));
      StoreCodes(codes + j, rescale(product[0]), rescale(product[1]), zero_point, ClipRange(0));
    }
  }

  void Project(int count) {
    projection_.Multiply(m_.pointers(), count, -lstm_.hidden_zero_point, sums_);
    const Rescaler rescale = scaling_->projection;
    for (int r = 0; r < count; ++r) {
      const auto at = [&](int j) {
        return rescale(Load(sums_[r] + j) + Load(projection_bias_ + j));
      };
      for (int j = 0; j < s_.outputs; j += kPanel) {
        StoreCodes(h_[r] + j, at(j), at(j + kLanes), s_.h.zero_point, scaling_->projection_range);
      }
    }
  }

  GateLayout layout_;
  Int8Matrix w_, r_, projection_;
  Scaling* scaling_;
  Rows<int32_t> start_, norm_bias_;  // The bias is in one or the other.
  Rows<int16_t> norm_, peephole_;
  int32_t* projection_bias_;
  Rows<int32_t> input_sums_, sums_;
  Rows<int16_t> arguments_, gates_;  // of one batch row
};

}  // namespace

void Int8Lstm(Request& request) { PerformSequence<Int8LstmKernel>(request); }

}  // namespace lockstep::optimized::LOCKSTEP_ISA
