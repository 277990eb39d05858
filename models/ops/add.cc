#include <algorithm>
#include <cmath>

#include "models/ops/checker.h"
#include "models/ops/infer.h"
#include "models/ops/validate.h"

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
  if (ElementCount(a->shape) != count || ElementCount(b->shape) != count) {
    check.Problem("the int16 shift path cannot broadcast {} and {}: LiteRT aborts (A7)",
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
        "aborts (A7)",
        a->scale(), b->scale(), y_scale);
  }
}

}  // namespace

void ValidateAdd(Checker& check) {
  const Operand a = check.Input(add_input::kA);
  const Operand b = check.Input(add_input::kB);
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
  if (!check.clean()) return;
  const Mode mode = ModeOf(check.model()).value();
  if (!IsQuantized(mode)) return;
  for (const Operand& operand : {a, b, check.Output()}) check.IsQuantizedAs(operand, a->type);
  if (!check.clean()) return;
  if (mode == LOCKSTEP_ADD_INT16_SHIFT) {
    CheckShiftPath(check, a, b, *output);
  } else {
    CheckOutputRatio(check, a, b);
  }
}

}  // namespace lockstep
