// The rules of the binary operators.
#include "models/ops/binary.h"

#include <algorithm>
#include <cmath>

#include "models/ops/checker.h"
#include "models/ops/decode.h"
#include "models/ops/infer.h"
#include "models/ops/size_limits.h"

namespace lockstep {
namespace {

void CheckShiftPath(Checker& check, const Operand& a, const Operand& b, const Shape& output) {
  const int y_exponent = *PowerOfTwoExponent(check.Output()->scale());
  const int a_shift = y_exponent - *PowerOfTwoExponent(a->scale());
  const int b_shift = y_exponent - *PowerOfTwoExponent(b->scale());
  if (std::min(a_shift, b_shift) != 0) {
    check.Problem(
        "the int16 shift path would shift a by {} and b by {}, but one shift must be 0 and "
        "neither negative",
        a_shift, b_shift);
  }
  const int64_t count = ElementCount(output);
  if (check.model().op == Op::kAdd &&
      (ElementCount(a->shape) != count || ElementCount(b->shape) != count)) {
    check.Problem("the int16 shift path cannot broadcast {} and {}: LiteRT aborts",
                  ShapeText(a->shape), ShapeText(b->shape));
  }
}

void CheckOutputRatio(Checker& check, const Operand& a, const Operand& b) {
  // Both products are float32 in LiteRT, so either can overflow.
  const float headroom = a->type == LOCKSTEP_INT16 ? 0x1p15f : 0x1p20f;
  const float y_scale = check.Output()->scale();
  const float numerator = 2 * std::max(a->scale(), b->scale());
  const float denominator = headroom * y_scale;
  if (numerator >= denominator || std::isinf(denominator)) {
    check.Problem(
        "the scales {}, {} and {} give an output ratio that is not between 0 and 1: LiteRT "
        "aborts",
        a->scale(), b->scale(), y_scale);
  }
}

void ValidateBinary(Checker& check) {
  const Operand a = check.Input(binary_input::kA);
  const Operand b = check.Input(binary_input::kB);
  if (!check.Present(a) || !check.Present(b)) return;
  if (a->type != b->type) {
    check.Problem("a is {} and b is {}, but they must have one type", TypeName(a->type),
                  TypeName(b->type));
  }
  const std::optional<Shape> output = BroadcastShapes(a->shape, b->shape);
  if (!output) {
    check.Problem("the shapes {} and {} cannot be broadcast", ShapeText(a->shape),
                  ShapeText(b->shape));
  }
  if (check.clean() && !ModeOf(check.model()))
    check.Problem("{} has no variant for {}", Info(check.model().op).schema_name,
                  TypeName(a->type));
  if (!check.clean()) return;
  const Mode mode = ModeOf(check.model()).value();
  if (!IsQuantized(mode)) return;
  for (const Operand& operand : {a, b, check.Output()}) check.IsQuantizedAs(operand, a->type);
  if (!check.clean()) return;
  if (IsShiftPath(mode)) {
    CheckShiftPath(check, a, b, *output);
  } else if (IsSum(mode)) {
    CheckOutputRatio(check, a, b);
  }
}

std::optional<Mode> BinaryMode(const Model& model) {
  const Tensor* a = model.Input(binary_input::kA);
  const Tensor* b = model.Input(binary_input::kB);
  const Tensor* y = model.Output();
  if (!a || !b || !y || a->type != b->type) return std::nullopt;
  // MUL goes by the type of y, where the others overrule it.
  if (model.op == Op::kMul && y->type != a->type) return std::nullopt;
  if (a->type != LOCKSTEP_INT16) return FindMode(model.op, a->type, a->type, false);
  if (a->scales.empty() && b->scales.empty() && y->scales.empty())
    return FindMode(model.op, "int16-plain");
  const bool shifts = model.options.pot_scale_int16 && PowerOfTwoExponent(a->scale()) &&
                      PowerOfTwoExponent(b->scale()) && PowerOfTwoExponent(y->scale());
  return FindMode(model.op, shifts ? "int16-shift" : "int16");
}

std::vector<Inferred> InferBinary(const Model& model, ShapeGetter shape_of) {
  const Tensor* a = model.Input(binary_input::kA);
  const Tensor* b = model.Input(binary_input::kB);
  if (!a || !b || a->type != b->type) return {};
  std::optional<Shape> shape = BroadcastShapes(shape_of(*a), shape_of(*b));
  if (!shape) return {};
  return {{a->type, std::move(*shape)}};
}

void SettleBinary(Model& model, std::span<const Inferred> declared) {
  const Shape& y = declared[0].shape;
  for (int axis = 0; axis < std::min<int64_t>(std::ssize(y), kMaxRank); ++axis) {
    for (const int position : {binary_input::kA, binary_input::kB})
      Settle(*model.Input(position), axis, y.rbegin()[axis]);
  }
}

void DecodeBinary(const Decoder& from, lockstep_op& op) {
  op.add = {from.Input(binary_input::kA), from.Input(binary_input::kB), from.Output(0)};
}

std::string BinaryAxes(const Model& model, int position) {
  return std::string("01234567").substr(kMaxRank - model.Input(position)->shape.size());
}

// Not where the other operand dictates the size.
bool MayResizeBinary(const Model& model, int position, int axis,
                     std::span<const Inferred> declared) {
  return declared[0].shape.rbegin()[model.Input(position)->shape.size() - 1 - axis] == kUnknown;
}

constexpr InputInfo kInputs[] = {{"a", InputRole::kValue}, {"b", InputRole::kValue}};
constexpr std::string_view kOutputs[] = {"y"};

}  // namespace

const KindRules kBinaryRules = {
    .operands = [](const OperatorRow&) { return Operands{.inputs = kInputs, .outputs = kOutputs}; },
    .usual_activation = LOCKSTEP_NONE,
    .retypes_outputs = true,
    .mode = BinaryMode,
    .infer = InferBinary,
    .settle = SettleBinary,
    .validate = ValidateBinary,
    .decode = DecodeBinary,
    .axes = BinaryAxes,
    .may_resize = MayResizeBinary};

}  // namespace lockstep
