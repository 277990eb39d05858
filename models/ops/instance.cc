#include "models/ops/instance.h"

#include <algorithm>

#include "models/ops/infer.h"

namespace lockstep {

Array InitialState(const Tensor& state) {
  Array value = Array::Zeros(state.type, state.shape);
  if (state.type == LOCKSTEP_INT8) {
    std::fill(value.bytes.begin(), value.bytes.end(), static_cast<uint8_t>(state.zero_point()));
  }
  return value;
}

Instance::Instance(const Model& model) : model_(model), values_(model.tensors.size()) {
  for (const int index : model.inputs) {
    if (index == kAbsent) continue;
    Tensor& tensor = model_.tensors[index];
    Array& value = values_[index];
    if (tensor.is_variable) {
      value = InitialState(tensor);
    } else if (tensor.data) {
      value = {tensor.type, tensor.shape, *tensor.data};
    } else {
      value = Array::Zeros(tensor.type, tensor.shape);
    }
  }
  ClearOutputs();
}

void Instance::Apply(const Call& call) {
  if (call.reset) {
    for (const int index : model_.StateTensors()) {
      values_[index] = InitialState(model_.tensors[index]);
    }
  }
  for (const Write& write : call.writes) {
    values_[write.tensor] = write.value;
    model_.tensors[write.tensor].shape = write.value.shape;
  }
  ClearOutputs();
}

const lockstep_op& Instance::View() {
  std::vector<void*> data;
  data.reserve(values_.size());
  for (Array& value : values_) data.push_back(value.bytes.data());
  view_ = Decode(model_, data);
  return view_.op;
}

CallResult Instance::Result() const {
  CallResult result;
  for (const int index : model_.outputs) result.outputs.push_back(values_[index]);
  for (const int index : model_.StateTensors()) result.states.emplace_back(values_[index]);
  return result;
}

void Instance::ClearOutputs() {
  SizeOutputs(model_);
  for (const int index : model_.outputs) {
    values_[index] = Array::Zeros(model_.tensors[index].type, model_.tensors[index].shape);
  }
}

}  // namespace lockstep
