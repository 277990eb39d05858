#include "models/graph/edits.h"

#include <algorithm>
#include <map>
#include <set>

#include "models/graph/flat_graph.h"

namespace lockstep {
namespace {

bool Holds(const std::vector<int>& list, int index) { return std::ranges::count(list, index) > 0; }

// Gives a value to a tensor that has lost its source.
bool Supply(Draft& draft, int subgraph, int index, const ValueSource& source) {
  GraphTensor& tensor = draft.graph.subgraphs[subgraph].tensors[index];
  if (tensor.is_variable) return true;
  const std::vector<SharedArray> values = source(subgraph, index);
  if (values.empty()) return false;
  tensor.type = values[0]->type;
  tensor.shape = values[0]->shape;
  tensor.signature.clear();
  if (subgraph != 0) {
    tensor.constant = values.back();
    return true;
  }
  draft.graph.main().inputs.push_back(index);
  draft.stream.feeds.push_back({index, values});
  return true;
}

// For the results of nodes that are gone.
bool SupplyAll(Draft& draft, int index, const std::vector<int>& lost, const ValueSource& values) {
  Subgraph& subgraph = draft.graph.subgraphs[index];
  const std::vector<std::vector<int>> readers = Readers(subgraph);
  return std::ranges::all_of(lost, [&](int tensor) {
    if (index == 0) std::erase(subgraph.outputs, tensor);
    return (readers[tensor].empty() && !Holds(subgraph.outputs, tensor)) ||
           Supply(draft, index, tensor, values);
  });
}

void ShowUnread(Subgraph& main, const std::vector<int>& tensors) {
  const std::vector<int> producers = Producers(main);
  const std::vector<std::vector<int>> readers = Readers(main);
  std::set<int> outputs(main.outputs.begin(), main.outputs.end());
  for (const int tensor : tensors) {
    if (tensor != kAbsent && producers[tensor] != kAbsent && readers[tensor].empty() &&
        IsReadable(main.tensors[tensor].type) && outputs.insert(tensor).second)
      main.outputs.push_back(tensor);
  }
}

void DropDeadNodes(Subgraph& subgraph) {
  std::set<int> needed(subgraph.outputs.begin(), subgraph.outputs.end());
  std::vector<Node> kept;
  for (auto node = subgraph.nodes.rbegin(); node != subgraph.nodes.rend(); ++node) {
    const auto is_needed = [&](int output) { return needed.contains(output); };
    if (!node->outputs.empty() && std::ranges::none_of(node->outputs, is_needed)) continue;
    needed.insert(node->inputs.begin(), node->inputs.end());
    kept.push_back(std::move(*node));
  }
  subgraph.nodes.assign(std::move_iterator(kept.rbegin()), std::move_iterator(kept.rend()));
}

// Returns the new indices by the old.
std::map<int, int> DropUnusedTensors(Subgraph& subgraph) {
  std::vector<GraphTensor> old = std::exchange(subgraph.tensors, {});
  std::map<int, int> indices = {{kAbsent, kAbsent}};
  const auto renumber = [&](std::vector<int>& list) {
    for (int& index : list) {
      const auto [entry, is_new] = indices.try_emplace(index, std::ssize(subgraph.tensors));
      if (is_new) subgraph.Add(std::move(old[index]));
      index = entry->second;
    }
  };
  renumber(subgraph.inputs);
  for (Node& node : subgraph.nodes)
    renumber(node.inputs), renumber(node.outputs), renumber(node.intermediates);
  renumber(subgraph.outputs);
  return indices;
}

void DropUnusedSubgraphs(Graph& graph) {
  std::vector<int> order = {0};
  std::vector<Subgraph> kept;
  for (size_t next = 0; next < order.size(); ++next) {
    kept.push_back(std::move(graph.subgraphs[order[next]]));
    for (Node& node : kept.back().nodes) {
      std::vector<int> callees = node.Callees();
      for (int& callee : callees) {
        if (!Holds(order, callee)) order.push_back(callee);
        callee = static_cast<int>(std::ranges::find(order, callee) - order.begin());
      }
      node.SetCallees(callees);
    }
  }
  graph.subgraphs = std::move(kept);
}

}  // namespace

int64_t Draft::NodeCount() const {
  int64_t count = 0;
  for (const Subgraph& subgraph : graph.subgraphs) count += std::ssize(subgraph.nodes);
  return count;
}

std::optional<Draft> WithoutNodes(Draft draft, std::span<const NodePlace> places,
                                  const ValueSource& values) {
  std::map<int, std::vector<int>> lost;  // by subgraph
  std::vector<int> operands;
  for (const auto& [subgraph, position] : places) {
    Node& node = draft.graph.subgraphs[subgraph].nodes[position];
    std::ranges::copy(node.outputs, std::back_inserter(lost[subgraph]));
    if (subgraph == 0) std::ranges::copy(node.inputs, std::back_inserter(operands));
    node.name.clear();
  }
  for (const auto& [subgraph, tensors] : lost) {
    std::erase_if(draft.graph.subgraphs[subgraph].nodes,
                  [](const Node& node) { return node.name.empty(); });
    if (!SupplyAll(draft, subgraph, tensors, values)) return std::nullopt;
  }
  ShowUnread(draft.graph.main(), operands);
  return Pruned(std::move(draft));
}

std::optional<Draft> WithShortcut(Draft draft, NodePlace place, size_t operand,
                                  const ValueSource& values) {
  const auto [subgraph_index, position] = place;
  Subgraph& subgraph = draft.graph.subgraphs[subgraph_index];
  const Node node = subgraph.nodes[position];
  if (node.outputs.size() != 1 || node.inputs[operand] == kAbsent) return std::nullopt;
  const int result = node.outputs[0], given = node.inputs[operand];
  const std::vector<SharedArray> before = values(subgraph_index, given),
                                 after = values(subgraph_index, result);
  if (before.empty() || after.empty() || subgraph.tensors[given].constant ||
      before[0]->type != after[0]->type || before[0]->shape != after[0]->shape)
    return std::nullopt;
  if (subgraph_index == 0 && Holds(subgraph.outputs, result) &&
      (Holds(subgraph.inputs, given) || Holds(subgraph.outputs, given)))
    return std::nullopt;
  subgraph.nodes.erase(subgraph.nodes.begin() + position);
  for (Node& reader : subgraph.nodes) std::ranges::replace(reader.inputs, result, given);
  std::ranges::replace(subgraph.outputs, result, given);
  return Pruned(std::move(draft));
}

std::optional<Draft> WithoutLoopVariable(Draft draft, NodePlace place, size_t variable,
                                         const ValueSource& values) {
  const auto [subgraph_index, position] = place;
  Node& loop = draft.graph.subgraphs[subgraph_index].nodes[position];
  if (loop.name != "WHILE" || loop.inputs.size() < 2 || loop.outputs.size() != loop.inputs.size())
    return std::nullopt;
  const auto take = [&](std::vector<int>& list) {
    const int index = list.at(variable);
    list.erase(list.begin() + static_cast<int64_t>(variable));
    return index;
  };
  const std::vector<int> callees = loop.Callees();
  if (callees[0] == callees[1]) return std::nullopt;
  for (const int callee : callees) {
    const Subgraph& inner = draft.graph.subgraphs[callee];
    if (inner.inputs.size() != loop.inputs.size() ||
        (callee == callees[1] && inner.outputs.size() != loop.inputs.size()))
      return std::nullopt;
  }
  take(loop.inputs);
  take(draft.graph.subgraphs[callees[1]].outputs);
  if (!SupplyAll(draft, subgraph_index, {take(loop.outputs)}, values)) return std::nullopt;
  for (const int callee : callees) {
    if (!SupplyAll(draft, callee, {take(draft.graph.subgraphs[callee].inputs)}, values))
      return std::nullopt;
  }
  return Pruned(std::move(draft));
}

std::optional<Draft> WithoutInitialization(Draft draft, const ValueSource& values) {
  Subgraph& main = draft.graph.main();
  std::vector<Node> reads;
  std::vector<int> lost;
  for (const Node& node : main.nodes) {
    if (node.name != "READ_VARIABLE" || node.outputs.size() != 1) continue;
    lost.push_back(node.outputs[0]);
    GraphTensor result = main.tensors[node.outputs[0]];
    result.name += " (assigned)";
    main.outputs.push_back(reads.emplace_back(node).outputs[0] = main.Add(std::move(result)));
  }
  const auto goes = [](const Node& node) {
    return node.name == "READ_VARIABLE" || node.name == "CALL_ONCE";
  };
  if (std::erase_if(main.nodes, goes) == reads.size()) return std::nullopt;
  main.nodes.insert(main.nodes.end(), reads.begin(), reads.end());
  return SupplyAll(draft, 0, lost, values) ? Pruned(std::move(draft)) : std::nullopt;
}

std::optional<Draft> WithoutOutput(Draft draft, size_t position) {
  std::vector<int>& outputs = draft.graph.main().outputs;
  outputs.erase(outputs.begin() + static_cast<int64_t>(position));
  return Pruned(std::move(draft));
}

std::optional<Draft> Pruned(Draft draft) {
  Subgraph& main = draft.graph.main();
  for (Subgraph& subgraph : draft.graph.subgraphs) DropDeadNodes(subgraph);
  if (main.outputs.empty() || main.nodes.empty()) return std::nullopt;
  const std::vector<std::vector<int>> readers = Readers(main);
  const auto is_unused = [&](int input) {
    return readers[input].empty() && !Holds(main.outputs, input);
  };
  std::erase_if(draft.stream.feeds, [&](const Feed& feed) { return is_unused(feed.tensor); });
  std::erase_if(main.inputs, is_unused);
  if (draft.graph.HasKeptTables()) return draft;
  const std::map<int, int> indices = DropUnusedTensors(main);
  for (Feed& feed : draft.stream.feeds) feed.tensor = indices.at(feed.tensor);
  for (Subgraph& subgraph : std::span(draft.graph.subgraphs).subspan(1))
    DropUnusedTensors(subgraph);
  DropUnusedSubgraphs(draft.graph);
  return draft;
}

}  // namespace lockstep
