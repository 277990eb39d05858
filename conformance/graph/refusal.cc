#include "conformance/graph/refusal.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/words.h"
#include "models/graph/exact_nodes.h"
#include "models/saved/given_stream.h"

namespace lockstep {
namespace {

bool IsResized(const GraphCase& test) {
  const std::vector<GraphSlot> inputs = InputsOfGraph(test.file->bytes());
  return !std::ranges::equal(test.stream.feeds, inputs,
                             [](const Feed& feed, const GraphSlot& input) {
                               return feed.values[0]->shape == input.stored_shape;
                             });
}

}  // namespace

const FileOperator* FirstOutOfScope(const GraphCase& test, const TargetRecord& record) {
  const bool is_resized = IsResized(test);
  for (int index = 0; const FileOperator& op : test.file->operators()) {
    const int own = index++;
    if (!op.problems.empty()) return &op;
    // A loop's counter is its host's business.
    if (op.twin || Info(*ModeOf(op.model)).numerics == Numerics::kPlainInteger) continue;
    Traits traits = TraitsOf({.model = test.file->Load(own), .calls = {{}}});
    if (is_resized) traits.Add("resize");
    traits.is_unknown = IsSituation;
    if (!record.Takes(traits)) return &op;
  }
  return nullptr;
}

std::string ExcuseAtSight(const Trial& trial, const TargetRecord& record) {
  if (trial.untouched.ending == Ending::kDeclined) return "and says so";
  const Subgraph& main = trial.flat().main();
  const auto is_unknown = [&](const Node& node) {
    return !trial.flat().OperatorAt(node) && !IsExact(node, main);
  };
  if (trial.untouched.ending == Ending::kError && std::ranges::any_of(main.nodes, is_unknown))
    return "perhaps for want of an operator that Lockstep does not know";
  const FileOperator* const op = FirstOutOfScope(trial.model.test(), record);
  if (!op) return "";
  return fmt::format("in which #{}.{} {} is {}", op->subgraph, op->position,
                     RowOf(op->model.op).schema_name,
                     op->problems.empty() ? "outside its scope" : "invalid");
}

std::string ExcuseOfReduced(const Trial& reduced) {
  if (reduced.untouched.ending != Ending::kError) return "";
  std::set<std::string> others, control;
  for (const Subgraph& subgraph : reduced.model.graph().subgraphs) {
    for (const Node& node : subgraph.nodes) {
      const bool is_ours = reduced.flat().OperatorAt(node), moves = IsExact(node, subgraph);
      if (is_ours && !moves) return "";
      if (!is_ours) (moves ? others : control).insert(node.name);
    }
  }
  if (control.empty() && others.size() != 1) return "";
  return "for want of this form of " + Join(control.empty() ? others : control, " or ");
}

}  // namespace lockstep
