#include "models/graph/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "models/formats/npy.h"

namespace lockstep {
namespace {

// How many of its first options are subgraphs.
int CalleeCount(const Node& node) {
  if (node.name == "WHILE" || node.name == "IF") return 2;
  return node.name == "CALL" || node.name == "CALL_ONCE";
}

}  // namespace

int32_t Node::Option(int id) const {
  const auto field = std::ranges::find(options, id, &Field::id);
  int32_t value = 0;
  if (field != options.end() && !field->is_list)
    std::memcpy(&value, field->bytes.data(), std::min(sizeof value, field->bytes.size()));
  return value;
}

std::vector<int> Node::Callees() const {
  std::vector<int> callees = stablehlo_callees;
  for (int id = 0; id < CalleeCount(*this); ++id) callees.push_back(Option(id));
  return callees;
}

void Node::SetCallees(const std::vector<int>& subgraphs) {
  if (CalleeCount(*this) == 0) return;
  options.clear();
  for (const int32_t callee : subgraphs) {
    Field field = {static_cast<int>(options.size()), sizeof callee, Bytes(sizeof callee)};
    std::memcpy(field.bytes.data(), &callee, sizeof callee);
    options.push_back(std::move(field));
  }
}

int Subgraph::Add(GraphTensor tensor) {
  tensors.push_back(std::move(tensor));
  return static_cast<int>(tensors.size()) - 1;
}

bool Graph::HasKeptTables() const {
  return std::ranges::any_of(subgraphs, [](const Subgraph& subgraph) {
    return std::ranges::any_of(subgraph.tensors, &GraphTensor::kept_table) ||
           std::ranges::any_of(subgraph.nodes, &Node::kept_table);
  });
}

bool IsReadable(Type type) { return TypeSize(type) > 0 || type == kBool; }

std::string Label(const Node& node) {
  return fmt::format("#{}.{} {}", node.subgraph, node.position, node.name);
}

}  // namespace lockstep
