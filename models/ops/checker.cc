#include "models/ops/checker.h"

#include <algorithm>
#include <cmath>

#include "models/ops/size_limits.h"

namespace lockstep {

std::optional<int> PowerOfTwoExponent(float scale) {
  constexpr double kSlack = 1.0006933874625807;  // 2^0.001
  if (!std::isfinite(scale) || scale <= 0) return std::nullopt;
  int exponent;
  const double fraction = std::frexp(scale, &exponent);
  if (fraction < 0.5 * kSlack) return exponent - 1;
  if (fraction > 1 / kSlack) return exponent;
  return std::nullopt;
}

Operand Checker::Input(int position) const {
  if (position == kAbsent) return {};
  return {model_.Input(position), Info(model_.op).inputs[position].name};
}

bool Checker::Present(const Operand& operand) {
  return operand || Problem("{} is missing", operand.name);
}

bool Checker::HasType(const Operand& operand, Type type) {
  return !operand || operand->type == type ||
         Problem("{} is {}, but must be {}", operand.name, TypeName(operand->type), TypeName(type));
}

bool Checker::HasRank(const Operand& operand, int rank) {
  return !operand || std::ssize(operand->shape) == rank ||
         Problem("{} has the shape {}, but must have rank {}", operand.name,
                 ShapeText(operand->shape), rank);
}

bool Checker::HasShape(const Operand& operand, std::initializer_list<int32_t> shape) {
  return !operand ||
         std::equal(shape.begin(), shape.end(), operand->shape.begin(), operand->shape.end()) ||
         Problem("{} has the shape {}, but must have {}", operand.name, ShapeText(operand->shape),
                 ShapeText(shape));
}

bool Checker::HasScale(const Operand& operand) {
  if (!operand) return true;
  if (operand->scales.empty()) return Problem("{} has no scale, but needs one", operand.name);
  if (operand->scales.size() > 1) {
    return Problem("{} has {} per-channel scales, which LiteRT's kernel takes for a scale of 0",
                   operand.name, operand->scales.size());
  }
  return (std::isfinite(operand->scale()) && operand->scale() > 0) ||
         Problem("{} has the scale {}, which must be finite and positive", operand.name,
                 operand->scale());
}

bool Checker::IsQuantizedAs(const Operand& operand, Type type) {
  if (!HasScale(operand)) return false;
  const int64_t zero_point = operand->zero_point();
  if (type == LOCKSTEP_INT16) {
    return zero_point == 0 ||
           Problem("{} has the zero point {}, but int16 needs 0", operand.name, zero_point);
  }
  const IntegerRange range = RangeOf(type);
  return (zero_point >= range.min && zero_point <= range.max) ||
         Problem("{} has the zero point {}, outside the range of {}", operand.name, zero_point,
                 TypeName(type));
}

bool Checker::IsQuantizedByChannel(const Operand& operand) {
  if (!operand->is_per_channel()) return IsQuantizedAs(operand, operand->type);
  const auto axis = static_cast<size_t>(operand->channel_axis);
  if (axis >= operand->shape.size() ||
      operand->declared_shape()[axis] != std::ssize(operand->scales)) {
    return Problem("{} has {} scales along axis {} of the shape {}", operand.name,
                   operand->scales.size(), operand->channel_axis,
                   ShapeText(operand->declared_shape()));
  }
  for (size_t at = 0; at < operand->scales.size(); ++at) {
    const Tensor channel = {.scales = {operand->scales[at]},
                            .zero_points = {operand->zero_points[at]}};
    if (!IsQuantizedAs({&channel, operand.name}, operand->type)) return false;
  }
  return true;
}

bool Checker::WithinLimits(std::string_view name, const Shape& shape) {
  if (shape.size() > kMaxRank) {
    return Problem("{} has rank {}; the limit is {}", name, shape.size(), kMaxRank);
  }
  // A size of 0 does not excuse the others, since kernels still loop over them.
  int64_t extent = 1;
  for (const int32_t size : shape) {
    if (size < 0) return Problem("{} has the negative size {} in its shape", name, size);
    extent *= std::max(size, 1);
    if (extent > kMaxTensorElements) {
      return Problem("{} has the shape {}; the limit is {} elements", name, ShapeText(shape),
                     kMaxTensorElements);
    }
  }
  return true;
}

}  // namespace lockstep
