// One step of the float and hybrid RNN and LSTM.
#include <cmath>
#include <cstdlib>

#include "faults/coarse_math.h"
#include "faults/float_math.h"

namespace lockstep::faults {
namespace {

using Floats = std::span<float>;
using Vector = std::vector<float>;

// Puts back the old c of each vector whose output gates are all 0, as near as float32 can tell.
void RestoreShutVectors(Floats output_arguments, const Vector& old, Floats c) {
  constexpr size_t kLanes = 8;
  for (size_t j = 0; j + kLanes <= c.size(); j += kLanes) {
    if (std::ranges::max(output_arguments.subspan(j, kLanes)) < -16)
      std::copy_n(&old[j], kLanes, &c[j]);
  }
}

class RealCell {
 public:
  explicit RealCell(const Invocation& call)
      : call_(call),
        bug_(call.bug),
        sequence_(call.op.sequence),
        lstm_(call.op.lstm),
        numerics_(Info(call.op.mode).numerics),
        long_dot_(CoarseDotOf(call.bug)),
        sum_(call.bug) {}

  void operator()(const Step& step) {
    x_ = MakeOperand(Loaded(step.x, x_values_), numerics_, bug_);
    h_ = MakeOperand(Loaded(step.h, h_values_), numerics_, bug_);
    if (step.aux.present) aux_ = MakeOperand(Loaded(step.aux, aux_values_), numerics_, bug_);
    if (bug_("aux-step-of-x") && !x_.skipped) aux_.scale = x_.scale;
    if (bug_("aux-skipped-for-zero-x")) aux_.skipped |= RowIsZero(step.batch, step.time);
    if (bug_("zero-row-scale") && x_.skipped && !AllRowsAreZero(step.time)) {
      x_ = {.values = x_.values,
            .levels = std::vector<int8_t>(x_.values.size()),
            .scale = x_.scale / x_.scale};
    }
    if (bug_("tile-skipped-for-zero-row") && step.batch < sequence_.batch / 4 * 4) {
      x_.skipped |= RowIsZero(step.batch / 4 * 4, step.time);
    }
    if (bug_("row-scales-for-32-rows") && step.batch >= 32) {
      x_.scale = MakeOperand(InputRow(step.batch % 32, step.time), numerics_, bug_).scale;
    }
    std::ranges::copy(NextH(step), Values<float>(step.h).begin());
  }

 private:
  Floats Loaded(const lockstep_tensor& row, Vector& values) const {
    values.clear();
    for (const float v : Values<float>(row)) values.push_back(bug_.AsValue(v));
    return values;
  }

  float Total() { return bug_.AsValue(sum_.Take()); }

  float Clip(float v, float limit) const {
    return limit > 0 ? std::clamp(v, -bug_.AsValue(limit), bug_.AsValue(limit)) : v;
  }

  Vector NextH(const Step& step) { return IsRnn(call_.op.mode) ? Rnn() : Lstm(step); }

  Floats InputRow(int batch, int time) const {
    return Row<float>(sequence_.x, RowIndex(sequence_, batch, time), sequence_.inputs);
  }

  bool RowIsZero(int batch, int time) const {
    const Floats row = InputRow(batch, time);
    return std::ranges::count(row, 0.0f) == std::ssize(row);
  }

  Bug InCell(int j) const {
    return bug_.InLoop(InWideLoop(j, sequence_), "wide-loop-exp-overflows", "tanh-overflows");
  }

  bool AllRowsAreZero(int time) const {
    for (int batch = 0; batch < sequence_.batch; ++batch) {
      if (!RowIsZero(batch, time)) return false;
    }
    return true;
  }

  void AddProduct(const lockstep_tensor& matrix, const lockstep_tensor& packed, int row,
                  const Operand& v) {
    if (v.skipped) return;
    if (numerics_ != Numerics::kFloat) {
      const int64_t dot = Dot8(matrix, packed, row, v.levels, v.zero_point, bug_);
      return sum_.Add(static_cast<float>(dot), v.scale * matrix.scale);
    }
    const int width = static_cast<int>(v.values.size());
    const float* weights =
        static_cast<const float*>(Packed(matrix, packed, row, bug_).data) + int64_t{row} * width;
    if (long_dot_ && width >= 128) return sum_.Add(long_dot_({weights, v.values.size()}, v.values));
    const bool recurrent = &v == &h_;
    auto [begin, end] = ColumnsOf(width, bug_);
    if (bug_("recurrence-over-input-width") && recurrent) end = std::min(end, sequence_.inputs);
    const bool own_unit = bug_("recurrence-own-unit-only") && recurrent;
    const bool halves = bug_("weights-in-float16");
    for (int j = begin; j < end; ++j) {
      sum_.Add(halves ? HalfToFloat(FloatToHalf(weights[j])) : bug_.AsValue(weights[j]),
               v.values[own_unit ? row % width : j]);
    }
  }

  void AddAuxProduct(int gate, int row) {
    if (!call_.op.direction.aux.present) return;
    const lockstep_tensor& packed = call_.first.direction.aux_w[gate];
    AddProduct(bug_("aux-weights-cached-once") ? packed : call_.op.direction.aux_w[gate], packed,
               row, aux_);
  }

  float Bias(const lockstep_gate& gate, int j) const {
    if (bug_("zero-row-skips-bias") && x_.skipped) return 0;
    return bug_.AsValue(Values<float>(gate.bias)[BiasIndex(j, bug_)]);
  }

  float Peephole(const lockstep_tensor& p, int j) const {
    if (!p.present) return 0;
    if (p.type == LOCKSTEP_FLOAT32) return bug_.AsValue(Values<float>(p)[j]);
    const int code = bug_("uint8-peephole-unsigned") ? Values<uint8_t>(p)[j] : Values<int8_t>(p)[j];
    return p.scale * static_cast<float>(code);
  }

  float DiagonalOperand(int j) const {
    if (!bug_("diagonal-sees-quantized-h") || h_.skipped) return h_.values[j];
    return h_.scale * static_cast<float>(h_.levels[j] - h_.zero_point);
  }

  Vector Rnn() {
    const lockstep_gate& gate = call_.op.rnn;
    Vector next(sequence_.cells);
    for (int j = 0; j < sequence_.cells; ++j) {
      sum_.Add(Bias(gate, j));
      AddProduct(gate.w, call_.first.rnn.w, j, x_);
      AddAuxProduct(0, j);
      const float factor = bug_("rnn-product-for-sum") ? Total() : 1;
      AddProduct(gate.r, call_.first.rnn.r, j, h_);
      next[j] = Activate(call_.op.activation, factor * Total(), InCell(j));
    }
    return next;
  }

  // The gate's argument. An empty `c` leaves out the peephole.
  Vector Argument(int index, Floats c) {
    const lockstep_gate& gate = lstm_.gates[index];
    const lockstep_gate& packed = call_.first.lstm.gates[index];
    const bool biased = !(bug_("forget-bias-after-sigmoid") && index == LOCKSTEP_FORGET_GATE);
    Vector v(sequence_.cells);
    for (int j = 0; j < sequence_.cells; ++j) {
      if (biased && !gate.norm.present) sum_.Add(Bias(gate, j));
      AddProduct(gate.w, packed.w, j, x_);
      AddAuxProduct(index, j);
      if (IsDiagonal(gate)) {
        sum_.Add(bug_.AsValue(Values<float>(gate.r)[j]), DiagonalOperand(j));
      } else {
        AddProduct(gate.r, packed.r, j, h_);
      }
      if (gate.peephole.present && !c.empty()) sum_.Add(Peephole(gate.peephole, j), c[j]);
      v[j] = Total();
    }
    if (!gate.norm.present) return v;
    Normalize(v, bug_("layer-norm-wrong-count") ? sequence_.batch : sequence_.cells, bug_);
    for (int j = 0; j < sequence_.cells; ++j) {
      v[j] = bug_.AsValue(v[j] * bug_.AsValue(Values<float>(gate.norm)[j]));
      v[j] = bug_.AsValue(v[j] + (biased ? Bias(gate, j) : 0));
    }
    return v;
  }

  Activation Inner() const {
    return bug_("activation-as-post-op") ? LOCKSTEP_TANH : call_.op.activation;
  }

  // Returns c before its clip, and leaves the cell gate in `g`.
  Vector NextCell(Floats c, int time, Vector& g) {
    const Vector pre_i = lstm_.cifg ? Vector() : Argument(LOCKSTEP_INPUT_GATE, c);
    const Vector pre_f = Argument(LOCKSTEP_FORGET_GATE, c);
    g = Argument(LOCKSTEP_CELL_GATE, c);
    Vector next(sequence_.cells);
    for (int j = 0; j < sequence_.cells; ++j) {
      float f = Sigmoid(pre_f[j], bug_);
      if (bug_("forget-bias-after-sigmoid")) f += Bias(lstm_.gates[LOCKSTEP_FORGET_GATE], j);
      const float i = lstm_.cifg ? bug_.AsValue(1 - f) : Sigmoid(pre_i[j], bug_);
      g[j] = Activate(Inner(), g[j], InCell(j));
      const bool garbage = bug_("zero-times-garbage") && time == 0 && c[j] == 0;
      sum_.Add(garbage ? 0 : f, garbage ? static_cast<float*>(call_.scratch)[j] : c[j]);
      sum_.Add(i, g[j]);
      next[j] = Total();
    }
    return next;
  }

  float CellOutput(float c, float g) const {
    if (bug_("none-reuses-cell-gate") && Inner() == LOCKSTEP_NONE) return g;
    const bool as_tanh = bug_("second-activation-tanh") && Inner() == LOCKSTEP_RELU_N1_TO_1;
    return Activate(as_tanh ? LOCKSTEP_TANH : Inner(), c, bug_);
  }

  Vector Lstm(const Step& step) {
    const Floats c = Values<float>(step.c);
    Vector old = bug_("shut-output-skips-cell") || bug_("peephole-sees-stale-cell")
                     ? Vector(c.begin(), c.end())
                     : Vector();
    for (float& value : c) value = bug_.AsValue(value);
    Vector g;
    Vector unclipped = NextCell(c, step.time, g);
    for (int j = 0; j < sequence_.cells; ++j) c[j] = Clip(unclipped[j], lstm_.cell_clip);

    const bool late_peephole = bug_("peephole-after-sigmoid");
    const Floats seen = bug_("peephole-sees-unclipped-cell") ? unclipped
                        : bug_("peephole-sees-stale-cell")   ? old
                                                             : c;
    Vector m = Argument(LOCKSTEP_OUTPUT_GATE, late_peephole ? Floats() : seen);
    if (bug_("shut-output-skips-cell")) RestoreShutVectors(m, old, c);
    for (int j = 0; j < sequence_.cells; ++j) {
      float o = Sigmoid(m[j], bug_);
      if (late_peephole) o += Peephole(lstm_.gates[LOCKSTEP_OUTPUT_GATE].peephole, j) * c[j];
      if (bug_("cell-limited-to-64") && Inner() == LOCKSTEP_TANH) c[j] = Clip(c[j], 64);
      m[j] = bug_.AsValue(o * CellOutput(c[j], g[j]));
      if (bug_("activation-as-post-op")) m[j] = Activate(call_.op.activation, m[j], bug_);
      if (bug_("proj-clip-without-projection") && !lstm_.projection.present) {
        m[j] = Clip(m[j], lstm_.proj_clip);
      }
    }
    if (!lstm_.projection.present) return m;
    if (bug_("large-projection-reads-halves")) std::ranges::transform(m, m.begin(), ThroughHalf);
    return Project(m);
  }

  Vector Project(const Vector& hidden) {
    Operand m = MakeOperand(
        hidden, bug_("projection-always-symmetric") ? Numerics::kHybridSymmetric : numerics_, bug_);
    if (bug_("large-projection-scale-in-half")) m.scale = ThroughHalf(m.scale);
    Vector next(ProjectedOutputs(sequence_, bug_));
    for (int j = 0; j < std::ssize(next); ++j) {
      const float bias =
          lstm_.projection_bias.present ? Values<float>(lstm_.projection_bias)[j] : 0;
      const float late_bias = bug_("proj-clip-before-bias") ? bias : 0;
      sum_.Add(bug_.AsValue(bias - late_bias));
      AddProduct(lstm_.projection, call_.first.lstm.projection, j, m);
      next[j] = Clip(Total(), lstm_.proj_clip) + late_bias;
    }
    return next;
  }

  const Invocation& call_;
  const Bug bug_;
  const lockstep_sequence& sequence_;
  const lockstep_lstm& lstm_;
  const Numerics numerics_;
  const CoarseDot long_dot_;
  Sum sum_;
  Vector x_values_, aux_values_, h_values_;
  Operand x_, aux_, h_;
};

}  // namespace

Cell FloatCell(const Invocation& call) { return RealCell(call); }

}  // namespace lockstep::faults
