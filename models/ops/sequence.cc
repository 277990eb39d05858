#include "models/ops/sequence.h"

#include <algorithm>

#include "models/ops/checker.h"
#include "models/ops/infer.h"

namespace lockstep {
namespace {

// The axes of x and y but for the last.
std::string RowAxes(const Model& model) {
  return Info(model.op).single_step ? "b" : model.options.time_major ? "tb" : "bt";
}

bool IsSequence(const Model& model, int position) {
  return position == 0 || position == Info(model.op).aux;
}

const Tensor* WeightsOf(const Model& model, const CellInputs& cell) {
  return model.Input(cell.w[cell.sure_gate]);
}

// The width of a cell's output: that of its state, which R multiplies.
std::optional<int32_t> InferWidth(const Model& model, ShapeGetter shape_of, const CellInputs& cell,
                                  int32_t inputs) {
  const Tensor *w = WeightsOf(model, cell), *r = model.Input(cell.r[cell.sure_gate]);
  if (!w || !r) return std::nullopt;
  const Shape &w_shape = shape_of(*w), &r_shape = shape_of(*r);
  if (w_shape.size() != 2 || r_shape.empty() || r_shape.size() > 2 ||
      !MayBeEqual(inputs, w_shape[1]) || !MayBeEqual(w_shape[0], r_shape[0])) {
    return std::nullopt;
  }
  return r_shape.back();
}

int32_t MergedWidth(int32_t forward, int32_t backward) {
  if (forward == kUnknown || backward == kUnknown) return kUnknown;
  return static_cast<int32_t>(std::clamp<int64_t>(int64_t{forward} + backward, 0, INT32_MAX));
}

// As a sequence of one step, if it is the tensor of a single-step operator.
lockstep_tensor AsSequence(lockstep_tensor tensor) {
  if (tensor.rank == 3) return tensor;
  std::copy_backward(tensor.shape, tensor.shape + 2, tensor.shape + 3);
  tensor.shape[0] = 1;
  tensor.rank = 3;
  return tensor;
}

// Empty if the position is not the cell's. `c` and `o` name the axes of its cells and its outputs.
std::string CellAxes(const Model& model, const CellInputs& cell, int position, char c, char o) {
  const auto in = [&](const ByGate& set) { return std::ranges::count(set, position) > 0; };
  if (position == cell.h) return {'b', o};
  if (position == cell.c) return {'b', c};
  if (position == cell.projection) return {o, c};
  if (position == cell.projection_bias) return {o};
  if (in(cell.w)) return {c, 'i'};
  if (in(cell.aux_w)) return {c, 'a'};
  if (in(cell.r) && model.Input(position)->shape.size() == 2) return {c, o};
  if (in(cell.r) || in(cell.bias) || in(cell.peephole) || in(cell.norm)) return {c};
  return "";
}

std::optional<Mode> SequenceMode(const Model& model) {
  const Tensor *x = model.Input(0), *w = WeightsOf(model, Info(model.op).cells[0]);
  if (!x || !w) return std::nullopt;
  return FindMode(model.op, x->type, w->type, model.options.asymmetric_quantize_inputs);
}

// In either layout y is x with another width.
std::vector<Inferred> InferSequence(const Model& model, ShapeGetter shape_of) {
  const Tensor* x = model.Input(0);
  if (!x || shape_of(*x).size() != RowAxes(model).size() + 1) return {};
  std::vector<Inferred> outputs;
  for (const CellInputs& cell : Info(model.op).cells) {
    const std::optional<int32_t> width = InferWidth(model, shape_of, cell, shape_of(*x).back());
    if (!width) return {};
    if (model.options.merge_outputs && !outputs.empty()) {
      outputs[0].shape.back() = MergedWidth(outputs[0].shape.back(), *width);
    } else {
      // An RNN gives float32 whatever it is fed.
      outputs.push_back({cell.c == kAbsent ? LOCKSTEP_FLOAT32 : x->type, shape_of(*x)});
      outputs.back().shape.back() = *width;
    }
  }
  return outputs;
}

void SettleSequence(Model& model, std::span<const Inferred> /*declared*/) {
  const OperatorInfo& info = Info(model.op);
  const CellInputs& cell = info.cells[0];
  const std::string rows = RowAxes(model);
  const Tensor *h = model.Input(cell.h), *r = model.Input(cell.r[cell.sure_gate]);
  for (const int position : {0, info.aux}) {
    Tensor* x = model.Input(position);
    if (!x) continue;
    const bool own_weights = position == info.aux && HasAuxWeights(model);
    const Shape& w = model.Input((own_weights ? cell.aux_w : cell.w)[cell.sure_gate])->shape;
    if (w.size() == 2) Settle(*x, 0, w[1]);
    if (h && r->declared_shape().back() > 0) {
      Settle(*x, static_cast<int>(rows.size() - rows.find('b')),
             ElementCount(h->shape) / r->declared_shape().back());
    }
  }
}

std::string SequenceAxes(const Model& model, int position) {
  if (IsSequence(model, position))
    return RowAxes(model) + (position != 0 && HasAuxWeights(model) ? 'a' : 'i');
  const std::span<const CellInputs> cells = Info(model.op).cells;
  const bool all_project = std::ranges::all_of(
      cells, [&](const CellInputs& cell) { return model.Input(cell.projection) != nullptr; });
  std::string axes;
  for (const CellInputs& cell : cells) {
    const char c =
        WeightsOf(model, cell)->shape[0] == WeightsOf(model, cells[0])->shape[0] ? 'c' : 'k';
    axes += CellAxes(model, cell, position, c, all_project ? 'o' : c);
  }
  return axes;
}

// The batch is dictated by the state.
bool IsTimeAxis(const Model& model, int position, int axis, std::span<const Inferred>) {
  return IsSequence(model, position) && SequenceAxes(model, position)[axis] == 't';
}

void DecodeSequence(const Decoder& from, lockstep_op& op) {
  const Model& model = from.model;
  const OperatorInfo& info = Info(model.op);
  const CellInputs& cell = info.cells[from.part];
  const bool backward = from.part == 1, merged = model.options.merge_outputs;
  const bool aux_for_x = backward && model.Input(info.aux) && !HasAuxWeights(model);
  const lockstep_tensor x = AsSequence(from.Input(aux_for_x ? info.aux : 0));
  const lockstep_tensor y = AsSequence(from.Output(merged ? 0 : from.part));
  const bool time_major = model.options.time_major || info.single_step;
  op.sequence = {.batch = x.shape[time_major ? 1 : 0],
                 .steps = x.shape[time_major ? 0 : 1],
                 .inputs = x.shape[2],
                 .cells = WeightsOf(model, cell)->shape[0],
                 .outputs = model.Input(cell.r[cell.sure_gate])->shape.back(),
                 .time_major = time_major,
                 .x = x,
                 .y = y,
                 .h = from.Input(cell.h)};
  op.direction.backward = backward;
  op.direction.y_offset = backward ? y.shape[2] - op.sequence.outputs : 0;
  if (HasAuxWeights(model)) op.direction.aux = from.Input(info.aux);
  for (int gate = 0; gate < 4 && HasAuxWeights(model); ++gate) {
    if (model.Input(cell.w[gate])) op.direction.aux_w[gate] = from.Input(cell.aux_w[gate]);
  }
  (IsLstm(op.mode) ? DecodeLstm : DecodeRnn)(from, cell, op);
}

Operands SequenceOperands(const OperatorRow& row) {
  static constexpr std::string_view kSequenceOutputs[] = {"y", "y_bw"};
  Operands operands = IsLstm(row.first_mode) ? LstmOperands(row) : RnnOperands(row);
  operands.outputs = std::span(kSequenceOutputs).first(row.directions);
  return operands;
}

void ValidateSequence(Checker& check) {
  (IsLstm(RowOf(check.model().op).first_mode) ? ValidateLstm : ValidateRnn)(check);
}

}  // namespace

const KindRules kRecurrentRules = {.operands = SequenceOperands,
                                   .usual_activation = LOCKSTEP_TANH,
                                   .mode = SequenceMode,
                                   .infer = InferSequence,
                                   .settle = SettleSequence,
                                   .validate = ValidateSequence,
                                   .decode = DecodeSequence,
                                   .axes = SequenceAxes,
                                   .may_resize = IsTimeAxis};

}  // namespace lockstep
