#include "fuzz/properties/rewrites.h"

#include <algorithm>
#include <functional>

#include "models/ops/infer.h"

namespace lockstep {
namespace {

using Change = std::function<Array(const Array&)>;

// `locate` turns an element's coordinates in the result into its coordinates in `from`.
Array Gathered(const Array& from, const Shape& shape, const std::function<void(Shape&)>& locate) {
  Array to = Array::Zeros(from.type, shape);
  const int size = TypeSize(from.type);
  for (int64_t index = 0; index < to.size(); ++index) {
    Shape at = shape;
    int64_t rest = index;
    for (size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
      at[axis] = static_cast<int32_t>(rest % shape[axis]);
    }
    locate(at);
    int64_t source = 0;
    for (size_t axis = 0; axis < at.size(); ++axis) source = source * from.shape[axis] + at[axis];
    std::copy_n(&from.bytes[source * size], size, &to.bytes[index * size]);
  }
  return to;
}

Change Slice(int axis, int begin, int end) {
  return [=](const Array& from) {
    Shape shape = from.shape;
    shape[axis] = end - begin;
    return Gathered(from, shape, [&](Shape& at) { at[axis] += begin; });
  };
}

Array Transposed(const Array& from) {
  return Gathered(from, {from.shape[1], from.shape[0], from.shape[2]},
                  [](Shape& at) { std::swap(at[0], at[1]); });
}

Change Reversed(int axis) {
  return [=](const Array& from) {
    return Gathered(from, from.shape,
                    [&](Shape& at) { at[axis] = from.shape[axis] - 1 - at[axis]; });
  };
}

// Changes a tensor wherever its values are: in the model, or in the only call.
void Apply(const Change& change, int index, Case& test) {
  Tensor& tensor = test.model.tensors[index];
  Array stored = Array::Zeros(tensor.type, tensor.shape);
  if (tensor.data) stored.bytes = *tensor.data;
  stored = change(stored);
  if (tensor.data) tensor.data = stored.bytes;
  tensor.shape = stored.shape;
  for (Write& write : test.calls[0].writes) {
    if (write.tensor == index) write.value = change(write.value);
  }
}

// For a rewrite after which the signatures would not fit.
void FixSizes(Case& test) {
  for (Tensor& tensor : test.model.tensors) tensor.signature.clear();
}

void ApplyToSequences(const Change& change, Case& test) {
  for (const int position : PositionsOf(test.model.op, InputRole::kValue)) {
    if (test.model.Input(position)) Apply(change, test.model.inputs[position], test);
  }
  for (const int output : test.model.outputs) Apply(change, output, test);
}

CallResult Changed(const Change& change, CallResult result) {
  for (Array& output : result.outputs) output = change(output);
  return result;
}

Op SequenceOperator(const Model& model) { return OpOf(PartMode(*ModeOf(model))); }

std::vector<int> Positions(const CellInputs& cell) {
  std::vector<int> positions = {cell.projection, cell.projection_bias, cell.h, cell.c};
  for (const ByGate& set : {cell.w, cell.r, cell.bias, cell.peephole})
    positions.insert(positions.end(), set.begin(), set.end());
  return positions;
}

Model CellAlone(const Model& both, int direction) {
  const OperatorInfo &from = Info(both.op), &to = Info(SequenceOperator(both));
  Model model = both;
  model.op = to.op;
  model.options.merge_outputs = false;
  model.inputs.assign(to.inputs.size(), kAbsent);
  model.inputs[0] = both.inputs[direction == 1 && both.Input(from.aux) ? from.aux : 0];
  const std::vector<int> sources = Positions(from.cells[direction]),
                         places = Positions(to.cells[0]);
  for (size_t index = 0; index < places.size(); ++index) {
    if (places[index] != kAbsent) model.inputs[places[index]] = both.inputs[sources[index]];
  }
  model.outputs.resize(1);
  SizeOutputs(model);
  return model;
}

}  // namespace

Rewritten InPieces(const Case& test, const CallResult& result, int split) {
  const int axis = test.model.options.time_major ? 0 : 1;
  const int x = test.model.inputs[0];
  const Change head = Slice(axis, 0, split),
               tail = Slice(axis, split, result.outputs[0].shape[axis]);
  Case pieces = test;
  ApplyToSequences(head, pieces);
  const Array& whole = std::ranges::find(test.calls[0].writes, x, &Write::tensor)->value;
  pieces.calls.push_back({.writes = {{x, tail(whole)}}});
  return {pieces, {Changed(head, {result.outputs}), Changed(tail, result)}};
}

Rewritten InOtherLayout(const Case& test, const CallResult& result) {
  Case other = test;
  other.model.options.time_major = !test.model.options.time_major;
  ApplyToSequences(Transposed, other);
  FixSizes(other);
  return {other, {Changed(Transposed, result)}};
}

Rewritten OneRow(const Case& test, const CallResult& result, int row) {
  const Change of_sequence = Slice(test.model.options.time_major ? 1 : 0, row, row + 1);
  const Change of_state = Slice(0, row, row + 1);
  Case single = test;
  ApplyToSequences(of_sequence, single);
  for (const int state : test.model.StateTensors()) Apply(of_state, state, single);
  FixSizes(single);
  CallResult predicted = Changed(of_sequence, result);
  for (std::optional<Array>& state : predicted.states) state = of_state(state.value());
  return {single, {predicted}};
}

Rewritten OneDirection(const Case& test, const CallResult& result, int direction) {
  Case alone = {.model = CellAlone(test.model, direction), .calls = test.calls};
  std::erase_if(alone.calls[0].writes, [&](const Write& write) {
    return std::ranges::count(alone.model.inputs, write.tensor) == 0;
  });
  // These are the first or the last columns, whether the outputs are merged or not.
  const Array& y = direction == 0 ? result.outputs.front() : result.outputs.back();
  const int width = alone.model.tensors[alone.model.outputs[0]].shape[2];
  const int begin = direction * (y.shape[2] - width);
  const int states = static_cast<int>(result.states.size()) / 2;
  const auto first_state = result.states.begin() + direction * states;
  const CallResult own = {{Slice(2, begin, begin + width)(y)}, {first_state, first_state + states}};
  if (direction == 0) return {alone, {own}};
  const Change reverse = Reversed(test.model.options.time_major ? 0 : 1);
  ApplyToSequences(reverse, alone);
  return {alone, {Changed(reverse, own)}};
}

Rewritten AsSequence(const Case& test, const CallResult& result) {
  const Change add_time = [](Array array) {
    array.shape.insert(array.shape.begin(), 1);
    return array;
  };
  Case sequence = test;
  sequence.model.op = SequenceOperator(test.model);
  sequence.model.options.time_major = true;
  ApplyToSequences(add_time, sequence);
  FixSizes(sequence);
  return {sequence, {Changed(add_time, result)}};
}

Rewritten Expanded(const Case& test, const CallResult& result) {
  const Change expand = [&](const Array& from) {
    return Gathered(from, result.outputs[0].shape, [&](Shape& at) {
      at.erase(at.begin(), at.end() - std::ssize(from.shape));
      for (size_t axis = 0; axis < at.size(); ++axis) at[axis] %= from.shape[axis];
    });
  };
  Case expanded = test;
  for (const int operand : test.model.inputs) Apply(expand, operand, expanded);
  FixSizes(expanded);
  return {expanded, {result}};
}

}  // namespace lockstep
