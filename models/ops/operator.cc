#include "models/ops/operator.h"

#include <algorithm>
#include <map>

namespace lockstep {

const OperatorInfo& Info(Op op) {
  static const auto table = [] {
    std::vector<OperatorInfo> infos;
    for (const OperatorRow& row : kOperators) {
      const KindRules rules =
          ForKindOf(row.first_mode, kBinaryRules, kUnaryRules, kDenseRules, kRecurrentRules);
      infos.push_back({row, rules.operands(row), rules});
    }
    return infos;
  }();
  return table[static_cast<int>(op)];
}

std::vector<std::string_view> OpNames() {
  std::vector<std::string_view> names;
  for (const OperatorRow& row : kOperators) names.push_back(row.name);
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
    for (const OperatorRow& row : kOperators) {
      for (int position = 0; const InputInfo& input : Info(row.op).inputs) {
        positions[{row.op, input.role}].push_back(position++);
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

std::optional<Mode> FindMode(Op op, std::string_view arithmetic) {
  const OperatorRow& row = RowOf(op);
  const auto found = std::ranges::find(row.arithmetics, arithmetic, &ArithmeticRow::name);
  if (found == row.arithmetics.end()) return std::nullopt;
  return static_cast<Mode>(row.first_mode + (found - row.arithmetics.begin()));
}

}  // namespace lockstep
