#include "models/ops/infer.h"

#include <algorithm>

#include "models/ops/size_limits.h"

namespace lockstep {
namespace {

// Against any known size but 1, an unknown one must turn out to be that size or 1.
std::optional<int32_t> BroadcastSizes(int32_t a, int32_t b) {
  if (a == 1) return b;
  if (b == 1) return a;
  if (!MayBeEqual(a, b)) return std::nullopt;
  return a == kUnknown ? b : a;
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

std::vector<Inferred> InferStatic(const Model& model) {
  return Info(model.op).infer(
      model, [](const Tensor& tensor) -> const Shape& { return tensor.declared_shape(); });
}

std::vector<Inferred> InferConcrete(const Model& model) {
  return Info(model.op).infer(model,
                              [](const Tensor& tensor) -> const Shape& { return tensor.shape; });
}

bool SizeOutputs(Model& model) {
  const std::vector<Inferred> concrete = InferConcrete(model), declared = InferStatic(model);
  const size_t count = std::min({concrete.size(), declared.size(), model.outputs.size()});
  for (size_t position = 0; position < count; ++position) {
    if (concrete[position].shape.size() > kMaxRank) return false;
    Tensor& y = model.tensors[model.outputs[position]];
    if (Info(model.op).retypes_outputs) y.type = concrete[position].type;
    y.shape = concrete[position].shape;
    y.signature = declared[position].shape == y.shape ? Shape() : declared[position].shape;
  }
  return count > 0;
}

void Settle(Tensor& tensor, int axis_from_end, int64_t size) {
  const int64_t axis = std::ssize(tensor.signature) - 1 - axis_from_end;
  if (axis >= 0 && tensor.signature[axis] == kUnknown && !tensor.data && size >= 0 &&
      size <= kMaxTensorElements) {
    tensor.shape[axis] = static_cast<int32_t>(size);
  }
}

}  // namespace lockstep
