// The rules of the unary operators.
#include <optional>
#include <string>
#include <vector>

#include "models/ops/checker.h"
#include "models/ops/decode.h"
#include "models/ops/operator.h"
#include "models/ops/size_limits.h"

namespace lockstep {
namespace {

// QUANTIZE starts from float32, or from another quantization.
bool Converts(Type from, Type to) {
  if (from == LOCKSTEP_INT16) return to != LOCKSTEP_UINT8;
  return from == LOCKSTEP_FLOAT32 || TypeSize(from) == 1;
}

std::optional<Mode> UnaryMode(const Model& model) {
  const Tensor *a = model.Input(0), *y = model.Output();
  if (!a || !y) return std::nullopt;
  const bool fits = model.op == Op::kQuantize     ? Converts(a->type, y->type)
                    : model.op == Op::kDequantize ? y->type == LOCKSTEP_FLOAT32
                                                  : y->type == a->type;
  const Type named_by = model.op == Op::kQuantize ? y->type : a->type;
  return fits ? FindMode(model.op, named_by, named_by, false) : std::nullopt;
}

void CheckActivationScale(Checker& check, Mode mode) {
  const float scale = check.Output()->scale();
  if (Info(mode).values == LOCKSTEP_INT16) {
    const bool fits =
        OpOf(mode) == Op::kTanh ? PowerOfTwoExponent(scale) == -15 : scale == 0x1p-15f;
    if (!fits) check.Problem("y has the scale {}, but must have 1/32768", scale);
  } else if (OpOf(mode) == Op::kLogistic && scale != 0x1p-8f) {
    check.Problem("y has the scale {}, but must have 1/256", scale);
  }
}

void ValidateUnary(Checker& check) {
  const Operand a = check.Input(0), y = check.Output();
  if (!check.Present(a)) return;
  const std::optional<Mode> mode = ModeOf(check.model());
  if (!mode) {
    check.Problem("{} has no variant from {} to {}", Info(check.model().op).schema_name,
                  TypeName(a->type), TypeName(y->type));
    return;
  }
  for (const Operand& operand : {a, y}) {
    if (IsFloat(operand->type)) continue;
    // LiteRT reads the channels only where the other side is float, and not from int16.
    const bool by_channel =
        IsFloat(a->type) || (IsFloat(y->type) && operand->type != LOCKSTEP_INT16);
    by_channel ? check.IsQuantizedByChannel(operand) : check.IsQuantizedAs(operand, operand->type);
  }
  if (check.clean() && y->is_per_channel() && !IsFloat(y->type) &&
      (y->shape.size() != a->shape.size() ||
       a->declared_shape()[y->channel_axis] != std::ssize(y->scales))) {
    check.Problem("the channels of y do not fit the shape {}", ShapeText(a->declared_shape()));
  }
  if (check.clean() && IsActivation(*mode) && IsQuantized(*mode))
    CheckActivationScale(check, *mode);
}

std::vector<Inferred> InferUnary(const Model& model, ShapeGetter shape_of) {
  if (!model.Input(0) || !model.Output()) return {};
  return {{model.Output()->type, shape_of(*model.Input(0))}};
}

constexpr InputInfo kUnaryInputs[] = {{"a", InputRole::kValue}};
constexpr std::string_view kUnaryOutputs[] = {"y"};

}  // namespace

const KindRules kUnaryRules = {
    .operands =
        [](const OperatorRow&) {
          return Operands{.inputs = kUnaryInputs, .outputs = kUnaryOutputs};
        },
    .usual_activation = LOCKSTEP_NONE,
    .mode = UnaryMode,
    .infer = InferUnary,
    .settle = [](Model&, std::span<const Inferred>) {},
    .validate = ValidateUnary,
    .decode = [](const Decoder& from,
                 lockstep_op& op) { op.unary = {from.Input(0), from.Output(0)}; },
    .axes = [](const Model& model,
               int) { return std::string("01234567").substr(0, model.Input(0)->shape.size()); },
    .may_resize = [](const Model&, int, int, std::span<const Inferred>) { return true; }};

}  // namespace lockstep
