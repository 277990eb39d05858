#include "models/ops/model.h"

#include <algorithm>
#include <span>
#include <utility>

namespace lockstep {

const Tensor* Model::Input(int position) const {
  if (position < 0 || position >= std::ssize(inputs)) return nullptr;
  const int index = inputs[position];
  return index >= 0 && index < std::ssize(tensors) ? &tensors[index] : nullptr;
}

Tensor* Model::Input(int position) {
  return const_cast<Tensor*>(std::as_const(*this).Input(position));
}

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
  if (op == Op::kRnn) return {inputs[rnn_input::kH]};
  if (op == Op::kLstm) return {inputs[lstm_input::kH], inputs[lstm_input::kC]};
  return {};
}

std::string InputName(Op op, int position) {
  static constexpr const char* kAdd[] = {"a", "b"};
  static constexpr const char* kRnn[] = {"x", "W", "R", "b", "h"};
  static constexpr const char* kLstm[] = {"x",   "W_i", "W_f", "W_c", "W_o", "R_i", "R_f", "R_c",
                                          "R_o", "P_i", "P_f", "P_o", "b_i", "b_f", "b_c", "b_o",
                                          "W_p", "b_p", "h",   "c",   "L_i", "L_f", "L_c", "L_o"};
  static constexpr std::span<const char* const> kNames[] = {kAdd, kRnn, kLstm};
  const auto names = kNames[static_cast<int>(op)];
  return position < std::ssize(names) ? names[position] : "input " + std::to_string(position);
}

}  // namespace lockstep
