#include "conformance/judge/inner_values.h"

#include "conformance/judge/judge.h"
#include "models/ops/instance.h"
#include "models/ops/view.h"
#include "reference/kernels.h"

namespace lockstep {
namespace {

class Parameters {
 public:
  Parameters(const lockstep_op& op, const reference::Arithmetic& arithmetic) {
    if (!IsQuantized(op.mode)) return;
    const lockstep_derived derived = reference::Derive(op, arithmetic);
    if (IsBinary(op.mode)) {
      AddOfAdd(op, arithmetic, derived.add);
    } else {
      AddOfLstm(op, reference::UsesMicroLstm(op, arithmetic), derived.lstm);
    }
  }

  std::vector<std::pair<std::string, int64_t>> list;

 private:
  void Add(const std::string& name, int64_t value) { list.emplace_back(name, value); }
  void Add(const std::string& name, lockstep_multiplier ratio) {
    Add(name + "_multiplier", ratio.multiplier);
    Add(name + "_shift", ratio.shift);
  }

  void AddOfAdd(const lockstep_op& op, const reference::Arithmetic& arithmetic,
                const lockstep_derived_add& derived) {
    if (op.mode == LOCKSTEP_ADD_INT16_SHIFT && arithmetic.int16_shift_path) {
      Add("a_right_shift", derived.a_shift);
      Add("b_right_shift", derived.b_shift);
    } else if (!reference::UsesXnnpackAdd(op, arithmetic)) {
      Add("left_shift", derived.left_shift);
      Add("a", derived.a);
      Add("b", derived.b);
      Add("y", derived.y);
    }
    Add("a_zero_point", op.add.a.zero_point);
    Add("b_zero_point", op.add.b.zero_point);
    Add("y_zero_point", op.add.y.zero_point);
    Add("min", derived.min);
    Add("max", derived.max);
  }

  void AddOfLstm(const lockstep_op& op, bool as_micro, const lockstep_derived_lstm& derived) {
    for (int index = op.lstm.cifg; index < 4; ++index) {
      const std::string letter(1, "ifgo"[index]);
      const lockstep_gate& gate = op.lstm.gates[index];
      Add(letter + "_w", derived.gates[index].w);
      Add(letter + "_r", derived.gates[index].r);
      if (gate.peephole.present) Add(letter + "_peephole", derived.gates[index].peephole);
      if (!gate.norm.present) continue;
      Add(letter + "_norm", derived.gates[index].norm);
      Add(letter + "_variance_floor", derived.gates[index].variance_floor);
    }
    if (as_micro) {
      Add("forget", derived.forget);
      Add("update", derived.update);
    }
    Add("hidden", derived.hidden);
    if (op.lstm.projection.present) {
      Add("projection", derived.projection);
      Add("proj_clip", derived.proj_clip);
    }
    Add("cell_exponent", derived.cell_exponent);
    Add("cell_clip", derived.cell_clip);
    Add("x_zero_point", op.sequence.x.zero_point);
    Add("h_zero_point", op.sequence.h.zero_point);
    if (!as_micro) Add("hidden_zero_point", op.lstm.hidden_zero_point);
  }
};

// The backward direction's steps are put in the order of time.
Array ArrayOf(const reference::Trace::Series& series, const lockstep_op& op) {
  const bool floats = IsFloat(Info(op.mode).values) && !series.name.ends_with("_level");
  const auto count = static_cast<int32_t>(series.values.size());
  const int32_t steps = op.sequence.steps;
  const bool add = IsBinary(op.mode);
  const int32_t width = add ? count : count / (op.sequence.batch * steps);
  Array array = Array::Zeros(floats ? LOCKSTEP_FLOAT32 : LOCKSTEP_INT64,
                             add ? Shape(op.add.y.shape, op.add.y.shape + op.add.y.rank)
                                 : Shape{op.sequence.batch, steps, width});
  for (int32_t index = 0; index < count; ++index) {
    const int32_t to =
        series.backward ? index + (steps - 1 - 2 * (index / width % steps)) * width : index;
    floats ? array.Set(to, static_cast<double>(series.values[index]))
           : array.SetInteger(to, static_cast<int64_t>(series.values[index]));
  }
  return array;
}

}  // namespace

InnerValues InnerValuesOf(const Case& test, const reference::Arithmetic& arithmetic) {
  std::vector<reference::Trace> traces;
  if (!Expect(test, arithmetic, &traces).valid) return {};
  Instance instance(test.model);
  InnerValues inner = {Parameters(PartsOf(instance.View()).front(), arithmetic).list};
  for (size_t call = 0; call < traces.size(); ++call) {
    instance.Apply(test.calls[call]);
    const lockstep_op& op = PartsOf(instance.View()).front();
    auto& quantities = inner.calls.emplace_back();
    for (const reference::Trace::Series& series : traces[call].series())
      quantities.push_back({series.name, series.backward, ArrayOf(series, op)});
  }
  return inner;
}

}  // namespace lockstep
