#include "models/ops/instance.h"

#include <algorithm>

#include "models/ops/decode.h"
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
  SizeOutput();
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
  SizeOutput();
}

lockstep_op Instance::View() {
  std::vector<void*> data;
  data.reserve(values_.size());
  for (Array& value : values_) data.push_back(value.bytes.data());
  return Decode(model_, data);
}

void Instance::SizeOutput() {
  const Inferred inferred = InferConcrete(model_).value();
  Tensor& tensor = model_.tensors[model_.outputs[0]];
  tensor.type = inferred.type;
  tensor.shape = inferred.shape;
  output() = Array::Zeros(inferred.type, inferred.shape);
}

}  // namespace lockstep
