#include "conformance/graph/anchors.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "models/graph/exact_nodes.h"

namespace lockstep {
namespace {

std::vector<NodeInput> OperandsIn(const std::vector<NodeInput>& layout, const Node& node) {
  std::vector<NodeInput> operands;
  for (const int input : node.inputs)
    operands.push_back(input == kAbsent ? NodeInput() : layout[input]);
  return operands;
}

// The shapes of one frame's tensors, and the values that follow from the file and the inputs alone.
std::vector<NodeInput> LayoutOf(const FlatGraph& flat, int frame, const StreamValues& tapped) {
  const Subgraph& main = flat.main();
  const FrameValues start = flat.Start(frame, nullptr);
  std::vector<NodeInput> layout(start.size());
  for (size_t tensor = 0; tensor < start.size(); ++tensor) {
    const SharedArray& seen =
        tapped.empty() || start[tensor] ? start[tensor] : tapped[frame][tensor];
    if (seen || main.tensors[tensor].signature.empty())
      layout[tensor] = {seen ? seen->shape : main.tensors[tensor].shape, start[tensor]};
  }
  for (const Feed& feed : flat.stream.feeds) {
    if (flat.stream.Carries(feed, frame)) layout[feed.tensor].value = nullptr;
  }
  for (const Node& node : main.nodes) {
    if (node.outputs.empty()) continue;
    const std::vector<NodeInput> operands = OperandsIn(layout, node);
    if (!IsFloat(main.tensors[node.outputs[0]].type)) {
      for (size_t position = 0; const SharedArray& value : Compute(node, main, operands))
        layout[node.outputs[position++]] = {value->shape, value};
    } else if (const auto moved =
                   layout[node.outputs[0]].shape ? std::nullopt : Move(node, operands)) {
      layout[node.outputs[0]].shape = moved->outputs[0].shape;
    }
  }
  return layout;
}

using Elements = std::vector<std::optional<float>>;

// Hands what is known of the node's outputs back to its sources.
void MoveBack(const Node& node, const std::vector<NodeInput>& layout,
              std::map<int, Elements>& known) {
  const std::vector<NodeInput> operands = OperandsIn(layout, node);
  const std::optional<Movement> movement = Move(node, operands);
  if (!movement || movement->outputs.size() != node.outputs.size()) return;
  std::vector<std::optional<float>*> places;
  for (const int source : movement->sources) {
    Elements& elements = known[node.inputs[source]];
    elements.resize(ElementCount(*operands[source].shape));
    for (std::optional<float>& element : elements) places.push_back(&element);
  }
  for (size_t position = 0; position < node.outputs.size(); ++position) {
    const auto output = known.extract(node.outputs[position]);
    const std::vector<int32_t>& from = movement->outputs[position].from;
    for (size_t i = 0; output && output.mapped().size() == from.size() && i < from.size(); ++i) {
      if (output.mapped()[i]) *places[from[i]] = output.mapped()[i];
    }
  }
}

std::map<int, SharedArray> AnchorsIn(const FlatGraph& flat, const Run& run, int frame,
                                     const StreamValues& tapped) {
  const std::vector<NodeInput> layout = LayoutOf(flat, frame, tapped);
  std::map<int, Elements> known;
  for (size_t position = 0; const SharedArray& value : run.frames[frame]) {
    const int tensor = run.tensors[position++];
    if (value->type == LOCKSTEP_FLOAT32 && layout[tensor].shape == value->shape)
      known[tensor] = {value->As<float>().begin(), value->As<float>().end()};
  }
  std::map<int, SharedArray> anchors;
  for (auto node = flat.main().nodes.rbegin(); node != flat.main().nodes.rend(); ++node) {
    if (std::ranges::none_of(node->outputs, [&](int output) { return known.contains(output); }))
      continue;
    const int output = node->outputs[0];
    if (!flat.OperatorAt(*node)) {
      MoveBack(*node, layout, known);
    } else if (known.contains(output) &&
               std::ranges::count(known[output], std::optional<float>()) == 0 &&
               std::ranges::count(run.tensors, output) == 0 && !WidensConstant(flat, *node)) {
      Array value = Array::Zeros(LOCKSTEP_FLOAT32, *layout[output].shape);
      std::ranges::transform(known[output], value.As<float>().begin(),
                             [](auto one) { return *one; });
      anchors[output] = Shared(std::move(value));
    }
  }
  return anchors;
}

}  // namespace

Run WithAnchors(const FlatGraph& flat, Run run, const StreamValues& tapped) {
  std::vector<std::map<int, SharedArray>> anchors;
  for (int frame = 0; frame < std::ssize(run.frames); ++frame)
    anchors.push_back(AnchorsIn(flat, run, frame, tapped));
  for (const auto& [tensor, first] : anchors.at(0)) {
    if (!std::ranges::all_of(anchors,
                             [&](const auto& of_frame) { return of_frame.contains(tensor); }))
      continue;
    run.tensors.push_back(tensor);
    for (size_t frame = 0; frame < anchors.size(); ++frame)
      run.frames[frame].push_back(anchors[frame][tensor]);
  }
  return run;
}

}  // namespace lockstep
