#include "models/ops/operator.h"

#include <algorithm>

namespace lockstep {

std::vector<std::string_view> OpNames() {
  std::vector<std::string_view> names;
  for (const OperatorInfo* info : kOperators) names.push_back(info->name);
  return names;
}

std::string ModeName(Mode mode) {
  return std::string(Info(OpOf(mode)).name).append(" ").append(Info(mode).name);
}

std::string InputName(Op op, size_t position) {
  const auto inputs = Info(op).inputs;
  return position < inputs.size() ? std::string(inputs[position].name)
                                  : "input " + std::to_string(position);
}

std::string OutputName(Op op, size_t position) {
  const auto outputs = Info(op).outputs;
  return position < outputs.size() ? std::string(outputs[position])
                                   : "output " + std::to_string(position);
}

std::vector<std::string> StateNames(Op op) {
  std::vector<std::string> names;
  for (const int position : PositionsOf(op, InputRole::kState))
    names.push_back(InputName(op, position));
  return names;
}

std::vector<int> PositionsOf(Op op, InputRole role) {
  std::vector<int> positions;
  for (int position = 0; position < std::ssize(Info(op).inputs); ++position) {
    if (Info(op).inputs[position].role == role) positions.push_back(position);
  }
  return positions;
}

InputRole RoleOf(const Model& model, int tensor) {
  return Info(model.op).inputs[std::ranges::find(model.inputs, tensor) - model.inputs.begin()].role;
}

std::optional<Mode> FindMode(Op op, Type values, Type weights, bool asymmetric) {
  for (const ModeInfo& info : kModes) {
    if (info.op == op && info.values == values && info.weights == weights &&
        (!IsHybrid(info.mode) || IsAsymmetric(info.mode) == asymmetric)) {
      return info.mode;
    }
  }
  return std::nullopt;
}

}  // namespace lockstep
