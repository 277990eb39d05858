#include "models/ops/infer.h"

#include <algorithm>

namespace lockstep {
namespace {

// Which of a tensor's two shapes to infer from.
using ShapeOf = const Shape& (*)(const Tensor&);

bool MayBeEqual(int32_t a, int32_t b) { return a == b || a == kUnknown || b == kUnknown; }

// Against any known size but 1, an unknown one must turn out to be that size or 1.
std::optional<int32_t> BroadcastSizes(int32_t a, int32_t b) {
  if (a == 1) return b;
  if (b == 1) return a;
  if (!MayBeEqual(a, b)) return std::nullopt;
  return a == kUnknown ? b : a;
}

std::optional<Inferred> InferAdd(const Model& model, ShapeOf shape_of) {
  const Tensor* a = model.Input(add_input::kA);
  const Tensor* b = model.Input(add_input::kB);
  if (!a || !b || a->type != b->type) return std::nullopt;
  std::optional<Shape> shape = BroadcastShapes(shape_of(*a), shape_of(*b));
  if (!shape) return std::nullopt;
  return Inferred{a->type, std::move(*shape)};
}

// In either layout y is x with another width: that of the state, which R multiplies.
std::optional<Inferred> InferSequence(const Model& model, ShapeOf shape_of, int w_position,
                                      int r_position) {
  const Tensor* x = model.Input(0);
  const Tensor* w = model.Input(w_position);
  const Tensor* r = model.Input(r_position);
  if (!x || !w || !r) return std::nullopt;
  const Shape &x_shape = shape_of(*x), &w_shape = shape_of(*w), &r_shape = shape_of(*r);
  if (x_shape.size() != 3 || w_shape.size() != 2 || r_shape.empty() || r_shape.size() > 2 ||
      !MayBeEqual(x_shape[2], w_shape[1]) || !MayBeEqual(w_shape[0], r_shape[0])) {
    return std::nullopt;
  }
  return Inferred{model.op == Op::kRnn ? LOCKSTEP_FLOAT32 : x->type,
                  {x_shape[0], x_shape[1], r_shape.back()}};
}

std::optional<Inferred> Infer(const Model& model, ShapeOf shape_of) {
  if (model.op == Op::kAdd) return InferAdd(model, shape_of);
  if (model.op == Op::kRnn) return InferSequence(model, shape_of, rnn_input::kW, rnn_input::kR);
  return InferSequence(model, shape_of, lstm_input::kW[LOCKSTEP_OUTPUT_GATE],
                       lstm_input::kR[LOCKSTEP_OUTPUT_GATE]);
}

}  // namespace

std::optional<Shape> BroadcastShapes(const Shape& a, const Shape& b) {
  const Shape& shorter = a.size() < b.size() ? a : b;
  Shape result = a.size() < b.size() ? b : a;
  const size_t padding = result.size() - shorter.size();
  for (size_t axis = 0; axis < shorter.size(); ++axis) {
    const std::optional<int32_t> size = BroadcastSizes(result[padding + axis], shorter[axis]);
    if (!size) return std::nullopt;
    result[padding + axis] = *size;
  }
  return result;
}

std::optional<Inferred> InferStatic(const Model& model) {
  return Infer(model, [](const Tensor& tensor) -> const Shape& { return tensor.declared_shape(); });
}

std::optional<Inferred> InferConcrete(const Model& model) {
  return Infer(model, [](const Tensor& tensor) -> const Shape& { return tensor.shape; });
}

}  // namespace lockstep
