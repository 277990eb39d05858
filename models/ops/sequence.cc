#include "models/ops/sequence.h"

#include "models/ops/infer.h"
#include "models/ops/size_limits.h"

namespace lockstep {

std::optional<Mode> SequenceMode(const Model& model, const Cell& cell) {
  const Tensor *x = model.Input(0), *w = model.Input(cell.w);
  if (!x || !w) return std::nullopt;
  return FindMode(model.op, x->type, w->type, model.options.asymmetric_quantize_inputs);
}

// In either layout y is x with another width: that of the state, which R multiplies.
std::vector<Inferred> InferSequence(const Model& model, ShapeGetter shape_of, const Cell& cell) {
  const Tensor* x = model.Input(0);
  const Tensor* w = model.Input(cell.w);
  const Tensor* r = model.Input(cell.r);
  if (!x || !w || !r) return {};
  const Shape &x_shape = shape_of(*x), &w_shape = shape_of(*w), &r_shape = shape_of(*r);
  if (x_shape.size() != 3 || w_shape.size() != 2 || r_shape.empty() || r_shape.size() > 2 ||
      !MayBeEqual(x_shape[2], w_shape[1]) || !MayBeEqual(w_shape[0], r_shape[0])) {
    return {};
  }
  return {{cell.output_type.value_or(x->type), {x_shape[0], x_shape[1], r_shape.back()}}};
}

void SettleSequence(Model& model, const Shape& y, const Cell& cell) {
  Tensor& x = *model.Input(0);
  Settle(x, 0, model.Input(cell.w)->shape[1]);
  if (const Tensor* h = model.Input(cell.h); h && y[2] > 0) {
    Settle(x, model.options.time_major ? 1 : 2, ElementCount(h->shape) / y[2]);
  }
}

lockstep_sequence DecodeSequence(const Decoder& from, const Cell& cell) {
  const lockstep_tensor x = from.Input(0), y = from.Output(0);
  const bool time_major = from.model.options.time_major;
  return {.batch = x.shape[time_major ? 1 : 0],
          .steps = x.shape[time_major ? 0 : 1],
          .inputs = x.shape[2],
          .cells = from.Input(cell.w).shape[0],
          .outputs = y.shape[2],
          .time_major = time_major,
          .x = x,
          .y = y,
          .h = from.Input(cell.h)};
}

std::optional<Layer> ReadLayer(Checker& check, const Cell& cell) {
  const Model& model = check.model();
  const Operand x = check.Input(0), w = check.Input(cell.w), r = check.Input(cell.r);
  const std::optional<Mode> mode = ModeOf(model);
  if (!mode) {
    check.Problem("{} has no variant for {} input with {} weights", Info(model.op).schema_name,
                  TypeName(x->type), TypeName(w->type));
  }
  check.HasRank(x, 3);
  check.HasRank(w, 2);
  if (!cell.projects || r->shape.size() != 1) check.HasRank(r, 2);
  if (!check.clean()) return std::nullopt;
  const bool time_major = model.options.time_major;
  const Layer layer = {.info = Info(*mode),
                       .batch = x->shape[time_major ? 1 : 0],
                       .steps = x->shape[time_major ? 0 : 1],
                       .inputs = x->shape[2],
                       .cells = w->shape[0],
                       .outputs = cell.projects ? r->shape.back() : w->shape[0]};
  for (const int32_t width : {layer.inputs, layer.cells, layer.outputs}) {
    if (width >= 1 && width <= kMaxRowWidth) continue;
    check.Problem("it has {} inputs, {} cells and {} outputs; the limit for each is 1 to {}",
                  layer.inputs, layer.cells, layer.outputs, kMaxRowWidth);
    return std::nullopt;
  }
  // Unlike ADD's, this output keeps its stored type, and is written as if it had the right one.
  check.HasType(check.Output(), layer.info.values);
  return layer;
}

// The zero point of weights is ignored.
void CheckWeights(Checker& check, const Operand& operand, Type type,
                  std::initializer_list<int32_t> shape) {
  check.HasShape(operand, shape);
  if (check.HasType(operand, type) && !IsFloat(type)) check.HasScale(operand);
}

// No kernel reads the quantization of a bias.
void CheckBias(Checker& check, const Operand& bias, Mode mode, int32_t size) {
  check.HasShape(bias, {size});
  check.HasType(bias, mode == LOCKSTEP_LSTM_INT8   ? LOCKSTEP_INT32
                      : mode == LOCKSTEP_LSTM_16X8 ? LOCKSTEP_INT64
                                                   : LOCKSTEP_FLOAT32);
}

}  // namespace lockstep
