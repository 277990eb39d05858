#include "models/graph/flat_graph.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/formats/npy.h"
#include "models/graph/exact_nodes.h"

namespace lockstep {
namespace {

constexpr int kMaxDepth = 64;
// Each takes a run of all that comes before it.
constexpr int kMaxOracleCalls = 256;

// Null unless it is a constant of plain values, with all of its bytes.
SharedArray ConstantValue(const GraphTensor& tensor) {
  if (!tensor.constant || !IsReadable(tensor.type) || tensor.kept_table ||
      std::ranges::any_of(tensor.shape, [](int32_t size) { return size < 0; }))
    return nullptr;
  const int64_t count = std::ssize(tensor.constant->bytes) / NpyTypeSize(tensor.type);
  return count == ElementCount(tensor.shape) ? tensor.constant : nullptr;
}

class Flattener {
 public:
  Flattener(const Graph& source, const Oracle& oracle, int64_t max_nodes)
      : source_(source), oracle_(oracle), room_(max_nodes), max_nodes_(max_nodes) {
    flat_.graph = {{Subgraph()}, source.format, source.source};
    if (!source.HasKeptTables()) return;
    flat_.graph.subgraphs.insert(flat_.graph.subgraphs.end(), source.subgraphs.begin() + 1,
                                 source.subgraphs.end());
    for (int index = 0; index < std::ssize(source.main().tensors); ++index)
      shared_[{0, index}] = Add(source.main().tensors[index]);
  }

  FlatGraph Run(const Stream& stream) && {
    Call call = {0};
    for (Feed feed : stream.feeds) {
      feed.tensor = Get(call, feed.tensor);
      AddFeed(std::move(feed));
    }
    for (const int input : source_.main().inputs) flat_.inputs.push_back(Get(call, input));
    flat_.outputs = Execute(call);
    for (size_t index = 0; index < stream.feeds.size(); ++index) {
      const int from = stream.feeds[index].carried_from;
      if (from != kAbsent) Carry(index, Get(call, from));
    }
    for (const Variable& variable : variables_) {
      if (variable.feed != kAbsent) Carry(variable.feed, variable.value);
    }
    flat_.stream.frames = stream.frames;
    flat_.stream.resets = stream.resets;
    return std::move(flat_);
  }

 private:
  // One pass of a subgraph.
  struct Call {
    int subgraph;
    int depth = 0;
    bool initializes = false;
    std::map<int, int> tensors;  // from the source's to the flat graph's, or to a variable's handle
  };

  struct Variable {
    std::vector<Bytes> name;
    SharedArray initial;
    int value = kAbsent, feed = kAbsent;
  };

  Subgraph& main() { return flat_.graph.main(); }

  // A handle is a number below kAbsent, in the place of a tensor's index.
  Variable& VariableOf(int handle) {
    if (handle >= kAbsent) throw CannotUnfold("a variable's handle comes from no VAR_HANDLE");
    return variables_[kAbsent - 1 - handle];
  }

  int Add(GraphTensor tensor) {
    tensor.is_outside = false;
    known_.push_back(ConstantValue(tensor));
    return main().Add(std::move(tensor));
  }

  void AddFeed(Feed feed) {
    known_[feed.tensor] = feed.values[0];
    main().inputs.push_back(feed.tensor);
    feed.carried_from = kAbsent;
    flat_.stream.feeds.push_back(std::move(feed));
  }

  int AddInput(GraphTensor like, SharedArray value) {
    like.constant = nullptr;
    like.shape = value->shape;
    like.signature.clear();
    like.name += fmt::format(" (input {})", main().inputs.size());
    const int index = Add(std::move(like));
    AddFeed({index, {std::move(value)}});
    return index;
  }

  // What a loop is given is no constant to its body, and a runtime may treat constants otherwise.
  int AsFed(int tensor) {
    if (tensor < 0 || !main().tensors[tensor].constant || !known_[tensor]) return tensor;
    return AddInput(main().tensors[tensor], known_[tensor]);
  }

  void Carry(size_t feed, int from) {
    from = AsFed(from);
    if (from != flat_.stream.feeds[feed].tensor) flat_.stream.feeds[feed].carried_from = from;
  }

  int Get(Call& call, int index) {
    if (index == kAbsent) return kAbsent;
    if (const auto bound = call.tensors.find(index); bound != call.tensors.end())
      return bound->second;
    const std::pair place(call.subgraph, index);
    if (const auto found = shared_.find(place); found != shared_.end())
      return flat_.last_instances[place] = found->second;
    GraphTensor tensor = source_.subgraphs[call.subgraph].tensors[index];
    if (tensor.kept_table && tensor.constant == nullptr)
      throw CannotUnfold("a subgraph has a tensor whose storage Lockstep cannot copy");
    const bool is_shared = tensor.constant || tensor.is_variable;
    // Some importers go by the names.
    if (call.subgraph != 0) tensor.name += fmt::format(" ({})", main().tensors.size());
    const int added = flat_.last_instances[place] = Add(std::move(tensor));
    return (is_shared ? shared_[place] : call.tensors[index]) = added;
  }

  std::vector<int> Get(Call& call, std::vector<int> indices) {
    for (int& index : indices) index = Get(call, index);
    return indices;
  }

  void Bind(Call& call, const std::vector<int>& indices, std::span<const int> values) {
    if (indices.size() != values.size())
      throw CannotUnfold("a subgraph has other inputs or outputs than its caller");
    for (size_t i = 0; i < indices.size(); ++i) {
      if (indices[i] == kAbsent || values[i] == kAbsent) throw CannotUnfold("an operand is absent");
      call.tensors[indices[i]] = values[i];
      if (values[i] < 0) continue;
      flat_.last_instances[{call.subgraph, indices[i]}] = values[i];
      const Tensor &inner = source_.subgraphs[call.subgraph].tensors[indices[i]],
                   &outer = main().tensors[values[i]];
      if (!IsFloat(inner.type) &&
          (inner.scales != outer.scales || inner.zero_point() != outer.zero_point()))
        throw CannotUnfold("a loop, a branch or a variable changes a tensor's quantization");
    }
  }

  const SharedArray& ValueOf(int tensor) {
    if (tensor >= 0 && !known_[tensor]) {
      if (++oracle_calls_ > kMaxOracleCalls) {
        throw CannotUnfold(
            fmt::format("its path depends on its values more than {} times", kMaxOracleCalls));
      }
      known_ = oracle_(flat_);
    }
    if (tensor < 0 || !known_[tensor]) throw CannotUnfold("a condition or a variable has no value");
    return known_[tensor];
  }

  bool Holds(std::span<const int> condition) {
    if (condition.size() != 1 || ValueOf(condition[0])->size() != 1)
      throw CannotUnfold("a condition is not one value");
    return flat_.conditions.emplace_back(condition[0], ElementOf(*known_[condition[0]], 0) != 0)
        .second;
  }

  std::vector<int> Invoke(const Call& caller, int subgraph, std::span<const int> arguments,
                          bool initializes = false) {
    if (caller.depth == kMaxDepth || subgraph == 0)
      throw CannotUnfold("its subgraphs call each other without end");
    Spend();
    Call call = {subgraph, caller.depth + 1, caller.initializes || initializes};
    Bind(call, source_.subgraphs[subgraph].inputs, arguments);
    return Execute(call);
  }

  std::vector<int> Execute(Call& call) {
    const Subgraph& subgraph = source_.subgraphs[call.subgraph];
    for (const Node& node : subgraph.nodes) {
      Spend();
      if (!Steer(call, node) && !Store(call, node)) Emit(call, node);
    }
    return Get(call, subgraph.outputs);
  }

  void Spend() {
    if (--room_ < 0) {
      throw CannotUnfold(
          fmt::format("with its loops unrolled, it is past the limit of {} operators", max_nodes_));
    }
  }

  bool Steer(Call& call, const Node& node) {
    const std::vector<int> callees = node.Callees();
    if (callees.empty()) return false;
    std::vector<int> values = Get(call, node.inputs);
    for (int& value : values) value = AsFed(value);
    if (node.name == "IF") {
      const std::span condition = std::span(values).first(!values.empty());
      const int branch = callees[Holds(condition) ? 0 : 1];
      values = Invoke(call, branch, std::span(values).subspan(1));
    } else if (callees.size() == 1) {
      values = Invoke(call, callees[0], values, node.name == "CALL_ONCE");
    } else {
      while (Holds(Invoke(call, callees[0], values))) {
        values = Invoke(call, callees[1], values);
        for (int& value : values) value = AsFed(value);
      }
    }
    Bind(call, node.outputs, values);
    return true;
  }

  bool Store(Call& call, const Node& node) {
    if (node.name == "VAR_HANDLE") {
      std::vector<Bytes> name(2);
      for (const Field& field : node.options) name[field.id > 0] = field.bytes;
      const int index = static_cast<int>(std::ranges::find(variables_, name, &Variable::name) -
                                         variables_.begin());
      if (index == std::ssize(variables_)) variables_.push_back({name});
      Bind(call, node.outputs, std::array{kAbsent - 1 - index});
    } else if (node.name == "ASSIGN_VARIABLE" && node.inputs.size() == 2) {
      const int value = Get(call, node.inputs[1]);
      Variable& variable = VariableOf(Get(call, node.inputs[0]));
      call.initializes ? void(variable.initial = ValueOf(value)) : void(variable.value = value);
    } else if (node.name == "READ_VARIABLE" && node.inputs.size() == 1 &&
               node.outputs.size() == 1) {
      Variable& variable = VariableOf(Get(call, node.inputs[0]));
      if (variable.value == kAbsent) {
        if (!variable.initial) throw CannotUnfold("a variable is read before it has a value");
        variable.feed = static_cast<int>(flat_.stream.feeds.size());
        variable.value =
            AddInput(source_.subgraphs[call.subgraph].tensors[node.outputs[0]], variable.initial);
      }
      Bind(call, node.outputs, std::array{variable.value});
    } else {
      return false;
    }
    return true;
  }

  void Emit(Call& call, Node node) {
    for (std::vector<int>* indices : {&node.inputs, &node.outputs, &node.intermediates}) {
      *indices = Get(call, *indices);
      if (std::ranges::any_of(*indices, [](int index) { return index < kAbsent; }))
        throw CannotUnfold(Label(node) + " takes a variable's handle");
    }
    // Only counters and conditions are worth the time.
    const auto is_small = [&](int index) {
      return ElementCount(main().tensors[index].shape) <= 64;
    };
    std::vector<SharedArray> values;
    if (std::ranges::all_of(node.outputs, is_small))
      values = Compute(node, main(), OperandsOf(node, known_));
    values.resize(node.outputs.size());
    for (size_t i = 0; i < values.size(); ++i) known_[node.outputs[i]] = values[i];
    main().nodes.push_back(std::move(node));
  }

  const Graph& source_;
  const Oracle& oracle_;
  int64_t room_;
  const int64_t max_nodes_;
  int oracle_calls_ = 0;
  FlatGraph flat_;
  FrameValues known_;                          // in the first frame
  std::map<std::pair<int, int>, int> shared_;  // by all passes: constants, and fused layers' states
  std::vector<Variable> variables_;
};

}  // namespace

const FileOperator* FlatGraph::OperatorAt(const Node& node) const {
  const std::optional<int> index = graph.source->Find(node.subgraph, node.position);
  return index ? &graph.source->operators()[*index] : nullptr;
}

FrameValues FlatGraph::Start(int frame, const FrameValues* before) const {
  FrameValues values;
  values.reserve(main().tensors.size());
  for (const GraphTensor& tensor : main().tensors) values.push_back(ConstantValue(tensor));
  for (const Feed& feed : stream.feeds) {
    values[feed.tensor] =
        before && stream.Carries(feed, frame) ? (*before)[feed.carried_from] : feed.At(frame);
  }
  return values;
}

bool FlatGraph::KeepsPath(const FrameValues& frame) const {
  return std::ranges::all_of(conditions, [&](const auto& condition) {
    const SharedArray& value = frame[condition.first];
    return value && value->size() == 1 && (ElementOf(*value, 0) != 0) == condition.second;
  });
}

FlatGraph Flatten(const Graph& graph, const Stream& stream, const Oracle& oracle,
                  int64_t max_nodes) {
  return Flattener(graph, oracle, max_nodes).Run(stream);
}

std::vector<NodeInput> OperandsOf(const Node& node, const FrameValues& frame) {
  std::vector<NodeInput> operands(node.inputs.size());
  for (size_t position = 0; position < operands.size(); ++position) {
    if (node.inputs[position] == kAbsent) continue;
    if (const SharedArray& value = frame[node.inputs[position]])
      operands[position] = {value->shape, value};
  }
  return operands;
}

std::vector<int> Producers(const Subgraph& subgraph) {
  std::vector<int> producers(subgraph.tensors.size(), kAbsent);
  for (int position = 0; position < std::ssize(subgraph.nodes); ++position) {
    for (const int output : subgraph.nodes[position].outputs) producers[output] = position;
  }
  return producers;
}

std::vector<std::vector<int>> Readers(const Subgraph& subgraph) {
  std::vector<std::vector<int>> readers(subgraph.tensors.size());
  for (int position = 0; position < std::ssize(subgraph.nodes); ++position) {
    for (const int input : subgraph.nodes[position].inputs) {
      if (input != kAbsent) readers[input].push_back(position);
    }
  }
  return readers;
}

}  // namespace lockstep
