// The rules of FULLY_CONNECTED.
#include "models/ops/dense.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "models/ops/checker.h"
#include "models/ops/decode.h"
#include "models/ops/infer.h"
#include "models/ops/operator.h"
#include "models/ops/size_limits.h"

namespace lockstep {
namespace {

std::optional<Mode> DenseMode(const Model& model) {
  const Tensor *x = model.Input(dense_input::kX), *w = model.Input(dense_input::kW);
  if (!x || !w || !model.Output() || model.Output()->type != x->type) return std::nullopt;
  return FindMode(model.op, x->type, w->type, model.options.asymmetric_quantize_inputs);
}

// Of the bias, and so of the sums. Only 16x8 has a choice.
Type SumType(const Model& model, Mode mode) {
  if (!IsQuantized(mode)) return LOCKSTEP_FLOAT32;
  if (mode != LOCKSTEP_FC_16X8 || model.options.quantized_bias_type == LOCKSTEP_INT32)
    return LOCKSTEP_INT32;
  const Tensor* bias = model.Input(dense_input::kBias);
  const bool by_bias = bias && model.options.quantized_bias_type != LOCKSTEP_INT64;
  return by_bias && bias->type == LOCKSTEP_INT32 ? LOCKSTEP_INT32 : LOCKSTEP_INT64;
}

void CheckDenseShapes(Checker& check, const Operand& x, const Operand& w, const Operand& bias) {
  if (!check.HasRank(w, 2)) return;
  const int32_t outputs = w->shape[0], inputs = w->shape[1];
  if (outputs < 1 || inputs < 1 || inputs > kMaxRowWidth) {
    check.Problem("W has the shape {}; it needs a row, of 1 to {} weights", ShapeText(w->shape),
                  kMaxRowWidth);
  } else if (check.model().options.keep_num_dims ? x->shape.empty() || x->shape.back() != inputs
                                                 : ElementCount(x->shape) % inputs != 0) {
    check.Problem("x has the shape {}, which does not make rows of {}", ShapeText(x->shape),
                  inputs);
  }
  if (bias && ElementCount(bias->shape) != outputs)
    check.Problem("b has the shape {}, but must have {} elements", ShapeText(bias->shape), outputs);
}

void CheckDenseWeights(Checker& check, const Operand& w, Mode mode) {
  if (!check.IsQuantizedByChannel(w)) return;
  if (w->is_per_channel() && (w->channel_axis != 0 || w->type == LOCKSTEP_UINT8))
    check.Problem("per-channel weights must be int8, with a scale for each row");
  if (w->zero_point() != 0 && (IsHybrid(mode) || mode == LOCKSTEP_FC_16X8))
    check.Problem("W has the zero point {}, but {} needs 0", w->zero_point(), Info(mode).name);
}

void ValidateDense(Checker& check) {
  const Model& model = check.model();
  const Operand x = check.Input(dense_input::kX), w = check.Input(dense_input::kW),
                bias = check.Input(dense_input::kBias), y = check.Output();
  if (!check.Present(x) || !check.Present(w)) return;
  const std::optional<Mode> mode = ModeOf(model);
  if (!mode) {
    check.Problem("FULLY_CONNECTED has no variant from {} to {} with {} weights", TypeName(x->type),
                  TypeName(y->type), TypeName(w->type));
    return;
  }
  CheckDenseShapes(check, x, w, bias);
  check.HasType(bias, SumType(model, *mode));
  if (!IsHybrid(*mode) && model.options.activation >= LOCKSTEP_TANH)
    check.Problem("only a hybrid FULLY_CONNECTED has the activations TANH and SIGN_BIT");
  if (!IsFloat(w->type)) CheckDenseWeights(check, w, *mode);
  if (!IsQuantized(*mode)) return;
  for (const Operand& operand : {x, y}) check.IsQuantizedAs(operand, x->type);
  if (!check.clean() || !bias || w->is_per_channel()) return;
  const double product = double{x->scale()} * w->scale();
  if (!(std::fabs(product - bias->scale()) <= 0.02 * y->scale()))
    check.Problem("b has the scale {}, but must have about {}", bias->scale(), product);
}

std::vector<Inferred> InferDense(const Model& model, ShapeGetter shape_of) {
  const Tensor *x = model.Input(dense_input::kX), *w = model.Input(dense_input::kW);
  if (!x || !w || w->shape.size() != 2 || w->shape[1] < 1) return {};
  Shape y = shape_of(*x);
  if (!model.options.keep_num_dims) {
    const int64_t rows = std::ranges::count(y, kUnknown) > 0
                             ? kUnknown
                             : std::min<int64_t>(ElementCount(y) / w->shape[1], INT32_MAX);
    return {{x->type, {static_cast<int32_t>(rows), w->shape[0]}}};
  }
  if (y.empty()) return {};
  y.back() = w->shape[0];
  return {{x->type, std::move(y)}};
}

void SettleDense(Model& model, std::span<const Inferred> /*declared*/) {
  Tensor& x = *model.Input(dense_input::kX);
  const int32_t inputs = model.Input(dense_input::kW)->shape[1];
  if (model.options.keep_num_dims || ElementCount(x.shape) % inputs != 0) Settle(x, 0, inputs);
}

void DecodeDense(const Decoder& from, lockstep_op& op) {
  const lockstep_tensor x = from.Input(dense_input::kX), w = from.Input(dense_input::kW);
  op.dense = {.rows = x.count / w.shape[1],
              .inputs = w.shape[1],
              .outputs = w.shape[0],
              .sum_bits = 8 * TypeSize(SumType(from.model, op.mode)),
              .has_bias_type = from.model.options.quantized_bias_type != LOCKSTEP_FLOAT32,
              .x = x,
              .w = w,
              .bias = from.Input(dense_input::kBias),
              .y = from.Output(0)};
}

std::string DenseAxes(const Model& model, int position) {
  if (position != dense_input::kX) return position == dense_input::kW ? "ci" : "c";
  const Shape& x = model.Input(position)->shape;
  if (x.empty() || x.back() != model.Input(dense_input::kW)->shape[1]) return "";
  return std::string("01234567").substr(0, x.size() - 1) + 'i';
}

// Only the axes that count whole rows.
bool MayResizeDense(const Model& model, int position, int axis, std::span<const Inferred>) {
  const Shape& x = model.Input(position)->shape;
  const int64_t behind = ElementCount(Shape(x.begin() + axis + 1, x.end()));
  return axis + 1 < std::ssize(x) && behind % model.Input(dense_input::kW)->shape[1] == 0;
}

constexpr InputInfo kDenseInputs[] = {{"x", InputRole::kValue}, {"W"}, {"b"}};
constexpr std::string_view kDenseOutputs[] = {"y"};

}  // namespace

const KindRules kDenseRules = {
    .operands =
        [](const OperatorRow&) {
          return Operands{.inputs = kDenseInputs, .old_input_count = 2, .outputs = kDenseOutputs};
        },
    .usual_activation = LOCKSTEP_NONE,
    .mode = DenseMode,
    .infer = InferDense,
    .settle = SettleDense,
    .validate = ValidateDense,
    .decode = DecodeDense,
    .axes = DenseAxes,
    .may_resize = MayResizeDense};

}  // namespace lockstep
