#include "models/lowered/moves.h"

namespace lockstep::lowered {
namespace {

Value Moved(Builder& builder, std::string_view op, const std::vector<Value>& inputs,
            const Shape& shape, const std::vector<int32_t>& options = {}) {
  const Value y = builder.NewTensor("moved", shape, inputs[0].coding);
  builder.Emit(op, inputs, {y}, options);
  return y;
}

std::vector<Value> Parts(Builder& builder, int count, const Shape& shape, const Coding& coding) {
  std::vector<Value> parts;
  while (std::ssize(parts) < count) parts.push_back(builder.NewTensor("part", shape, coding));
  return parts;
}

}  // namespace

Value Reshape(Builder& builder, const Value& a, const Shape& shape) {
  return Moved(builder, "RESHAPE", {a, builder.Integers(shape)}, shape);
}

Value SwapRowsAndSteps(Builder& builder, const Value& a) {
  const Shape shape = {a.shape[1], a.shape[0], a.shape[2]};
  if (shape[0] == 1 || shape[1] == 1) return Reshape(builder, a, shape);
  return Moved(builder, "TRANSPOSE", {a, builder.Integers({1, 0, 2})}, shape);
}

Value Reverse(Builder& builder, const Value& a) {
  return Moved(builder, "REVERSE_V2", {a, builder.Integers({0})}, a.shape);
}

std::vector<Value> Unpack(Builder& builder, const Value& a) {
  std::vector<Value> parts =
      Parts(builder, a.shape[0], {a.shape.begin() + 1, a.shape.end()}, a.coding);
  builder.Emit("UNPACK", {a}, parts, {a.shape[0], 0});
  return parts;
}

Value Pack(Builder& builder, const std::vector<Value>& parts) {
  Shape shape = parts[0].shape;
  shape.insert(shape.begin(), static_cast<int32_t>(parts.size()));
  return Moved(builder, "PACK", parts, shape, {shape[0], 0});
}

Value Concatenate(Builder& builder, const std::vector<Value>& parts, size_t axis) {
  if (parts.size() == 1) return parts[0];
  Shape shape = parts[0].shape;
  for (const Value& part : std::span(parts).subspan(1)) shape[axis] += part.shape[axis];
  return Moved(builder, "CONCATENATION", parts, shape, {static_cast<int32_t>(axis)});
}

std::vector<Value> Split(Builder& builder, const Value& a, int count) {
  Shape shape = a.shape;
  shape.back() /= count;
  const Value axis = builder.Integer(static_cast<int>(shape.size()) - 1);
  std::vector<Value> parts = Parts(builder, count, shape, a.coding);
  builder.Emit("SPLIT", {axis, a}, parts, {count});
  return parts;
}

Value Slice(Builder& builder, const Value& a, size_t axis, int first, int count) {
  Shape begin(a.shape.size()), shape = a.shape;
  begin[axis] = first;
  shape[axis] = count;
  return Moved(builder, "SLICE", {a, builder.Integers(begin), builder.Integers(shape)}, shape);
}

Value StridedSlice(Builder& builder, const Value& a, int first, int count) {
  constexpr int kAllRows = 1;  // as a mask of axes
  return Moved(builder, "STRIDED_SLICE",
               {a, builder.Integers({0, first}), builder.Integers({0, first + count}),
                builder.Integers({1, 1})},
               {a.shape[0], count}, {kAllRows, kAllRows});
}

}  // namespace lockstep::lowered
