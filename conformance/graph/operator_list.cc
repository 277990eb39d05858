#include "conformance/graph/operator_list.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/text.h"

namespace lockstep {
namespace {

OperatorAccount AccountOf(const Trial& trial, const Layers& layers, const Node& node,
                          const Mistake* mistake) {
  const Subgraph& source = trial.model.graph().subgraphs[node.subgraph];
  const std::vector<int>& outputs = source.nodes[node.position].outputs;
  OperatorAccount op = {fmt::format("#{}.{}", node.subgraph, node.position), node.name,
                        outputs.empty() ? "" : Printable(source.tensors[outputs[0]].name),
                        trial.FindingOf(node)};
  if (const auto& delegation = trial.tapped.delegation)
    op.ran_by = FellBack(trial.tapped, node) ? kHostKernels : delegation->name;
  if (!mistake) return op;
  op.where =
      WhereaboutsOf(trial.flat(), layers, mistake->at.node)
          .Text(mistake->at.frame, trial.flat().stream.frames, mistake->verdict.failure->step);
  if (mistake->verdict.status == Status::kWaived) op.waiver = mistake->verdict.note;
  return op;
}

}  // namespace

std::vector<OperatorAccount> ListOperators(const Trial& trial, const Layers& layers) {
  const std::vector<Node>& nodes = trial.flat().main().nodes;
  std::map<NodePlace, const Mistake*> mistakes;
  for (const Mistake& mistake : trial.of_tapped.mistakes) {
    if (mistake.at.node != kAbsent) mistakes[nodes[mistake.at.node].place()] = &mistake;
  }
  std::set<NodePlace> listed;
  std::multimap<Execution, OperatorAccount> by_time;
  for (int position = 0; position < std::ssize(nodes); ++position) {
    const Node& node = nodes[position];
    if (!listed.insert(node.place()).second || WidensConstant(trial.flat(), node)) continue;
    const Mistake* const mistake = mistakes[node.place()];
    by_time.emplace(mistake ? mistake->at : Execution{0, position},
                    AccountOf(trial, layers, node, mistake));
  }
  std::vector<OperatorAccount> operators;
  for (auto& [time, op] : by_time) operators.push_back(std::move(op));
  return operators;
}

std::string GapInLayers(const Trial& trial, const Layers& layers) {
  std::vector<int64_t> surplus(layers.list.size());  // of its own operators over the host's
  for (size_t position = 0; position < layers.parts.size(); ++position) {
    const Node& node = trial.flat().main().nodes[position];
    const int layer = layers.parts[position].layer;
    if (layer == kAbsent || !layers.list[layer].is_recurrent || !trial.flat().OperatorAt(node))
      continue;
    if (trial.FindingOf(node) == GraphFinding::kNotJudged) return trial.of_tapped.doubt;
    surplus[layer] += FellBack(trial.tapped, node) ? -1 : 1;
  }
  for (size_t layer = 0; layer < surplus.size(); ++layer) {
    if (surplus[layer] < 0)
      return fmt::format("it leaves {} to {}", layers.list[layer].name, kHostKernels);
  }
  return "";
}

}  // namespace lockstep
