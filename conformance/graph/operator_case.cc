#include "conformance/graph/operator_case.h"

#include <algorithm>

#include "base/error.h"
#include "models/ops/check_calls.h"
#include "models/ops/instance.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

// The types and shapes that a file stores for computed tensors need not be the real ones.
void Fit(Tensor& tensor, const Array& value, bool is_first) {
  if (is_first) {
    tensor.type = value.type;
    tensor.shape = value.shape;
    tensor.signature.clear();
  }
  if (tensor.shape == value.shape || tensor.shape.size() != value.shape.size()) return;
  tensor.signature = tensor.declared_shape();
  for (size_t axis = 0; axis < value.shape.size(); ++axis) {
    if (value.shape[axis] != tensor.shape[axis]) tensor.signature[axis] = kUnknown;
  }
}

}  // namespace

bool HasOperands(const FlatGraph& flat, const Node& node, const FrameValues& frame) {
  const FileOperator* const op = flat.OperatorAt(node);
  for (int position = 0; position < std::ssize(node.inputs); ++position) {
    if (node.inputs[position] == kAbsent || frame[node.inputs[position]]) continue;
    const Tensor* const own = op ? op->model.Input(position) : nullptr;
    if (!own || !(own->is_variable || own->data || ElementCount(own->shape) == 0)) return false;
  }
  return true;
}

Case CaseOf(const FlatGraph& flat, std::span<const Execution> executions,
            const StreamValues& frames) {
  const Node& first = flat.main().nodes[executions[0].node];
  const ModelFile& file = *flat.graph.source;
  const int index = file.Find(first.subgraph, first.position).value();
  const FileOperator& op = file.operators()[index];
  // The question is whether these very outputs are right, so constant ones answer it too.
  Case test = {.model = file.Load(index), .constant_on_purpose = true, .labels = {"inputs=model"}};
  if (op.is_lowered) test.labels.emplace_back(kLoweredTrait);
  // What validation found may be due to a stored shape. Other problems stay.
  if (!op.problems.empty() && op.problems != Validate(test.model)) throw InputError(op.problems[0]);
  FrameValues held(test.model.tensors.size());
  for (const auto [frame, node] : executions) {
    Call& call = test.calls.emplace_back();
    for (int position = 0; position < std::ssize(first.inputs); ++position) {
      const int own = test.model.inputs[position];
      if (own == kAbsent || test.model.tensors[own].data) continue;
      Tensor& tensor = test.model.tensors[own];
      SharedArray value = frames[frame][flat.main().nodes[node].inputs[position]];
      if (!value && !tensor.is_variable && !held[own]) value = Shared({tensor.type, tensor.shape});
      // LiteRT widens a constant only once, even if that is how a state gets its first value.
      if (!value || value == held[own]) continue;
      Fit(tensor, *value, !std::exchange(held[own], value));
      if (tensor.is_variable && *value == InitialState(tensor)) {
        // A port with hidden state can be reset, but cannot be given any.
        call.reset = test.calls.size() > 1;
        continue;
      }
      call.writes.push_back({own, *value});
    }
  }
  SizeOutputs(test.model);
  if (const auto problems = Validate(test.model); !problems.empty()) throw InputError(problems[0]);
  CheckCalls(test);
  return test;
}

std::vector<Executions> ExecutionsIn(const FlatGraph& flat, const StreamValues& frames) {
  std::map<const FileOperator*, size_t> indices;
  std::vector<Executions> all;
  std::vector<bool> is_whole;
  for (int frame = 0; frame < std::ssize(frames); ++frame) {
    for (int position = 0; position < std::ssize(flat.main().nodes); ++position) {
      const Node& node = flat.main().nodes[position];
      const FileOperator* const op = flat.OperatorAt(node);
      if (!op) continue;
      const size_t index = indices.try_emplace(op, all.size()).first->second;
      if (index == all.size()) all.emplace_back(), is_whole.push_back(true);
      is_whole[index] = is_whole[index] && HasOperands(flat, node, frames[frame]);
      is_whole[index] ? all[index].push_back({frame, position}) : all[index].clear();
    }
  }
  std::erase(all, Executions());
  return all;
}

Whereabouts WhereaboutsOf(const FlatGraph& flat, const Layers& layers, int node) {
  const LayerPart& part = layers.parts[node];
  if (part.layer == kAbsent || !layers.list[part.layer].is_recurrent) return {};
  const GraphLayer& layer = layers.list[part.layer];
  if (!layer.is_lowered) return {layer.name};
  return {std::string(part.owner) + ' ' + flat.main().nodes[node].name + " in " + layer.name,
          layer.steps.size() > 1 ? part.step : -1};
}

}  // namespace lockstep
