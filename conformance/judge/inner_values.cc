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
    } else if (IsUnary(op.mode)) {
      AddOfUnary(op, derived.unary);
    } else if (IsDense(op.mode)) {
      AddOfDense(op, derived.dense);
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
    if (!IsSum(op.mode)) {
      Add("y", derived.y);
    } else if (IsShiftPath(op.mode) && arithmetic.int16_shift_path) {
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

  void AddOfUnary(const lockstep_op& op, const lockstep_derived_unary& derived) {
    if (derived.y.multiplier != 0) Add("y", derived.y);
    if (derived.table_factor != 0) {
      Add("table_factor", derived.table_factor);
      Add("table_shift", derived.table_shift);
    }
    if (op.unary.a.scale != 0) Add("a_zero_point", op.unary.a.zero_point);
    if (op.unary.y.scale != 0) Add("y_zero_point", op.unary.y.zero_point);
  }

  void AddOfDense(const lockstep_op& op, const lockstep_derived_dense& derived) {
    if (op.channels.count == 0) Add("y", derived.y);
    Add("x_zero_point", op.dense.x.zero_point);
    Add("w_zero_point", op.dense.w.zero_point);
    Add("y_zero_point", op.dense.y.zero_point);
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
  const bool floats =
      series.name == reference::kExact || series.name == reference::kDoubt ||
      (IsUnary(op.mode) ? IsFloat((series.name == "a" ? op.unary.a : op.unary.y).type)
                        : IsFloat(Info(op.mode).values) && !series.name.ends_with("_level"));
  const auto count = static_cast<int32_t>(series.values.size());
  const int32_t steps = op.sequence.steps;
  const int32_t rows = IsDense(op.mode) ? op.dense.rows : op.sequence.batch * steps;
  const int32_t width = IsElementwise(op.mode) ? count : count / rows;
  const lockstep_tensor& y = OutputOf(op);
  Array array = Array::Zeros(floats ? LOCKSTEP_FLOAT32 : LOCKSTEP_INT64,
                             IsElementwise(op.mode) ? Shape(y.shape, y.shape + y.rank)
                             : IsDense(op.mode)     ? Shape{rows, width}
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
