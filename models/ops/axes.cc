#include "models/ops/axes.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "models/ops/infer.h"

namespace lockstep {
namespace {

// Keeps the positions from `first` up to `end`. An axis of size 1 broadcasts, and stays.
void Cut(Array& array, size_t axis, int first, int end) {
  const int size = array.shape[axis];
  if (size <= 1) return;
  end = std::min(end, size);
  first = std::min(first, end - 1);
  const size_t inner =
      ElementCount(Shape(array.shape.begin() + axis + 1, array.shape.end())) * TypeSize(array.type);
  Bytes kept;
  for (size_t start = 0; start < array.bytes.size(); start += size * inner) {
    const auto row = array.bytes.begin() + start;
    kept.insert(kept.end(), row + first * inner, row + end * inner);
  }
  array.shape[axis] = end - first;
  array.bytes = std::move(kept);
}

// For a tensor whose shape has been cut along that axis.
void CutChannels(Tensor& tensor, size_t axis, int first) {
  if (!tensor.is_per_channel() || std::cmp_not_equal(axis, tensor.channel_axis) ||
      axis >= tensor.shape.size() || tensor.zero_points.size() != tensor.scales.size())
    return;
  const auto keep = [&](auto& values) {
    const int64_t count = std::min<int64_t>(tensor.shape[axis], std::ssize(values));
    const auto start = values.begin() + std::min<int64_t>(first, std::ssize(values) - count);
    values = {start, start + count};
  };
  keep(tensor.scales);
  keep(tensor.zero_points);
}

// Calls visit(tensor index, axis) for every input's axis with this name.
void ForEachAxis(const Model& model, char name, const std::function<void(int, size_t)>& visit) {
  const std::vector<int>& inputs = model.inputs;
  for (int position = 0; position < std::ssize(inputs); ++position) {
    const bool repeated = std::ranges::find(inputs, inputs[position]) - inputs.begin() < position;
    if (!model.Input(position) || repeated) continue;
    const std::string names = Info(model.op).axes(model, position);
    if (names.size() != model.Input(position)->shape.size()) continue;
    for (size_t axis = 0; axis < names.size(); ++axis) {
      if (names[axis] == name) visit(inputs[position], axis);
    }
  }
}

}  // namespace

int AxisSize(const Case& test, char name) {
  int size = 0;
  ForEachAxis(test.model, name, [&](int index, size_t axis) {
    size = std::max(size, test.model.tensors[index].shape[axis]);
    for (const Call& call : test.calls) {
      for (const Write& write : call.writes) {
        if (write.tensor == index) size = std::max(size, write.value.shape[axis]);
      }
    }
  });
  return size;
}

Case CutAxis(const Case& whole, char name, int first, int end) {
  Case test = whole;
  ForEachAxis(whole.model, name, [&](int index, size_t axis) {
    Tensor& tensor = test.model.tensors[index];
    Array array = {tensor.type, tensor.shape, tensor.data.value_or(Bytes())};
    Cut(array, axis, first, end);
    tensor.shape = array.shape;
    if (tensor.data) tensor.data = std::move(array.bytes);
    CutChannels(tensor, axis, first);
    if (!tensor.signature.empty() && tensor.signature[axis] != kUnknown) {
      tensor.signature[axis] = tensor.shape[axis];
    }
    for (Call& call : test.calls) {
      for (Write& write : call.writes) {
        if (write.tensor == index) Cut(write.value, axis, first, end);
      }
    }
  });
  if (!SizeOutputs(test.model)) return whole;
  Tensor& y = test.model.tensors[test.model.outputs[0]];
  CutChannels(y, y.channel_axis, first);
  return test;
}

}  // namespace lockstep
