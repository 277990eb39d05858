#include "models/ops/operator.h"

#include <algorithm>
#include <map>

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

const std::vector<int>& PositionsOf(Op op, InputRole role) {
  static const auto table = [] {
    std::map<std::pair<Op, InputRole>, std::vector<int>> positions;
    for (const OperatorInfo* info : kOperators) {
      for (int position = 0; const InputInfo& input : info->inputs) {
        positions[{info->op, input.role}].push_back(position++);
      }
    }
    return positions;
  }();
  static const std::vector<int> none;
  const auto found = table.find({op, role});
  return found == table.end() ? none : found->second;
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
