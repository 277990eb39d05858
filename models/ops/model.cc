#include "models/ops/model.h"

#include <algorithm>

#include "models/ops/operator.h"

namespace lockstep {

int Model::Add(Tensor tensor) {
  tensors.push_back(std::move(tensor));
  return static_cast<int>(tensors.size()) - 1;
}

std::vector<int> Model::FedTensors() const {
  std::vector<int> fed;
  for (int position = 0; position < std::ssize(inputs); ++position) {
    const Tensor* tensor = Input(position);
    if (!tensor || tensor->data || tensor->is_variable) continue;
    const int index = inputs[position];
    if (std::find(fed.begin(), fed.end(), index) == fed.end()) fed.push_back(index);
  }
  return fed;
}

std::vector<int> Model::StateTensors() const {
  std::vector<int> states;
  for (const int position : PositionsOf(op, InputRole::kState)) states.push_back(inputs[position]);
  return states;
}

std::string TensorName(const Model& model, int tensor) {
  const size_t input = std::ranges::find(model.inputs, tensor) - model.inputs.begin();
  if (input < model.inputs.size()) return InputName(model.op, input);
  return OutputName(model.op, std::ranges::find(model.outputs, tensor) - model.outputs.begin());
}

}  // namespace lockstep
