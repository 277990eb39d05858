#include "conformance/graph/refusal.h"

#include <algorithm>
#include <set>

#include "base/words.h"

namespace lockstep {
namespace {

bool IsResized(const Trial& trial) {
  return std::ranges::any_of(trial.model.test().stream.feeds, [&](const Feed& feed) {
    return feed.values[0]->shape != trial.model.graph().main().tensors[feed.tensor].shape;
  });
}

bool IsInScope(const Trial& trial, const FileOperator& op, const TargetRecord& record) {
  if (!op.problems.empty()) return false;
  const ModelFile& file = *trial.model.test().file;
  Traits traits =
      TraitsOf({.model = file.Load(*file.Find(op.subgraph, op.position)), .calls = {{}}});
  if (IsResized(trial)) traits.Add("resize");
  traits.is_unknown = IsSituation;
  return record.Takes(traits);
}

}  // namespace

std::string ExcuseAtSight(const Trial& trial, const TargetRecord& record) {
  if (trial.untouched.ending == Ending::kDeclined) return "and says so";
  const Subgraph& main = trial.flat().main();
  const auto is_unknown = [&](const Node& node) {
    return !trial.flat().OperatorAt(node) && !IsMovement(node, main);
  };
  if (trial.untouched.ending == Ending::kError && std::ranges::any_of(main.nodes, is_unknown))
    return "perhaps for want of an operator that Lockstep does not know";
  std::set<const FileOperator*> seen;
  for (const Node& node : main.nodes) {
    const FileOperator* const op = trial.flat().OperatorAt(node);
    if (op && seen.insert(op).second && !IsInScope(trial, *op, record))
      return "in which " + Label(node) +
             (op->problems.empty() ? " is outside its scope" : " is invalid");
  }
  return "";
}

std::string ExcuseOfReduced(const Trial& reduced) {
  if (reduced.untouched.ending != Ending::kError) return "";
  std::set<std::string> others, control;
  for (const Subgraph& subgraph : reduced.model.graph().subgraphs) {
    for (const Node& node : subgraph.nodes) {
      const bool is_ours = reduced.flat().OperatorAt(node), moves = IsMovement(node, subgraph);
      if (is_ours && !moves) return "";
      if (!is_ours) (moves ? others : control).insert(node.name);
    }
  }
  if (control.empty() && others.size() != 1) return "";
  return "for want of this form of " + Join(control.empty() ? others : control, " or ");
}

}  // namespace lockstep
