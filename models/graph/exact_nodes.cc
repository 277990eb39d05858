#include "models/graph/exact_nodes.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "models/formats/npy.h"
#include "models/ops/infer.h"
#include "models/ops/size_limits.h"

namespace lockstep {
namespace {

// On counters and conditions.
const std::map<std::string_view, double (*)(double, double)> kSteering = {
    {"ADD", [](double a, double b) { return a + b; }},
    {"SUB", [](double a, double b) { return a - b; }},
    {"MUL", [](double a, double b) { return a * b; }},
    {"LESS", [](double a, double b) -> double { return a < b; }},
    {"LOGICAL_AND", [](double a, double b) -> double { return a != 0 && b != 0; }}};

bool IsSteering(const Node& node, const Subgraph& subgraph) {
  const auto is_counter = [&](int index) {
    if (index == kAbsent) return false;
    const GraphTensor& tensor = subgraph.tensors[index];
    return tensor.type == kBool || (tensor.type == LOCKSTEP_INT32 && tensor.scales.empty());
  };
  return kSteering.contains(node.name) && node.inputs.size() == 2 && node.outputs.size() == 1 &&
         std::ranges::all_of(node.inputs, is_counter) && is_counter(node.outputs[0]) &&
         node.ByteOption(0) == LOCKSTEP_NONE;
}

// Null if it overflows.
SharedArray Steer(const Node& node, Type type, const Array& a, const Array& b) {
  const std::optional<Shape> shape = BroadcastShapes(a.shape, b.shape);
  if (!shape || ElementCount(*shape) > kMaxTensorElements) return nullptr;
  Array y = Array::Zeros(type == kBool ? LOCKSTEP_UINT8 : type, *shape);
  const std::vector left = BroadcastIndices(a.shape, y.shape),
                    right = BroadcastIndices(b.shape, y.shape);
  const auto function = kSteering.at(node.name);
  for (int64_t i = 0; i < std::ssize(left); ++i) {
    const double value = function(ElementOf(a, left[i]), ElementOf(b, right[i]));
    y.Set(i, value);
    if (y.Get(i) != value) return nullptr;
  }
  y.type = type;
  return Shared(std::move(y));
}

std::vector<SharedArray> Moved(const Movement& movement, std::span<const NodeInput> operands) {
  const SharedArray& first = operands[movement.sources[0]].value;
  Bytes joined;
  for (const int source : movement.sources) {
    const SharedArray& value = operands[source].value;
    if (!value || value->type != first->type) return {};
    if (movement.sources.size() > 1)
      joined.insert(joined.end(), value->bytes.begin(), value->bytes.end());
  }
  const Bytes& all = movement.sources.size() > 1 ? joined : first->bytes;
  const size_t size = NpyTypeSize(first->type);
  std::vector<SharedArray> outputs;
  for (const auto& [shape, from] : movement.outputs) {
    Array output = {first->type, shape, Bytes(from.size() * size)};
    for (size_t i = 0; i < from.size(); ++i)
      std::memcpy(&output.bytes[i * size], &all[from[i] * size], size);
    outputs.push_back(Shared(std::move(output)));
  }
  return outputs;
}

}  // namespace

bool IsExact(const Node& node, const Subgraph& subgraph) {
  if (node.inputs.empty() || node.outputs.empty() || node.inputs[0] == kAbsent) return false;
  const GraphTensor& y = subgraph.tensors[node.outputs[0]];
  if (!IsReadable(y.type)) return false;
  if (node.name == "SHAPE") return y.type != kBool && node.outputs.size() == 1;
  const auto is_requantized = [&](int index) {
    return index != kAbsent && (subgraph.tensors[index].scales != y.scales ||
                                subgraph.tensors[index].zero_points != y.zero_points);
  };
  if (node.name == "CONCATENATION" && y.type == LOCKSTEP_UINT8)
    return std::ranges::none_of(node.inputs, is_requantized);
  return OnlyMoves(node) || IsSteering(node, subgraph);
}

std::vector<SharedArray> Compute(const Node& node, const Subgraph& subgraph,
                                 std::span<const NodeInput> operands) {
  if (!IsExact(node, subgraph)) return {};
  const Type type = subgraph.tensors[node.outputs[0]].type;
  if (node.name == "SHAPE" && operands[0].shape) {
    const Shape& shape = *operands[0].shape;
    Array sizes = Array::Zeros(type, {static_cast<int32_t>(shape.size())});
    for (int axis = 0; axis < std::ssize(shape); ++axis) sizes.Set(axis, shape[axis]);
    return {Shared(std::move(sizes))};
  }
  if (kSteering.contains(node.name) && operands[0].value && operands[1].value) {
    if (SharedArray y = Steer(node, type, *operands[0].value, *operands[1].value)) return {y};
  }
  const std::optional<Movement> movement = Move(node, operands);
  return movement ? Moved(*movement, operands) : std::vector<SharedArray>();
}

double ElementOf(const Array& array, int64_t index) {
  return array.type == kBool ? array.bytes[index] != 0 : array.Get(index);
}

}  // namespace lockstep
