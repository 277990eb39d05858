#include "models/formats/dataflow.h"

#include <algorithm>
#include <map>
#include <optional>

#include "base/words.h"
#include "models/ops/operator.h"

namespace lockstep {
namespace {

constexpr int kMaxCallDepth = 64;           // a subgraph below that is read as if nothing called it
constexpr size_t kComparedBytes = 1 << 16;  // of two constants of one size

constexpr std::pair<NodeRole, std::string_view> kRoles[] = {
    {NodeRole::kCopy,
     "CAST DENSIFY DEQUANTIZE EXPAND_DIMS FAKE_QUANT QUANTIZE READ_VARIABLE RESHAPE SQUEEZE "
     "TRANSPOSE STABLEHLO_CONVERT STABLEHLO_RESHAPE STABLEHLO_TRANSPOSE"},
    {NodeRole::kSum, "ADD ADD_N SUB STABLEHLO_ADD STABLEHLO_SUBTRACT FlexAddV2 FlexBiasAdd"},
    {NodeRole::kMul, "MUL STABLEHLO_MULTIPLY FlexMul"},
    {NodeRole::kSigmoid, "LOGISTIC STABLEHLO_LOGISTIC FlexSigmoid"},
    {NodeRole::kTanh, "TANH STABLEHLO_TANH FlexTanh"},
    {NodeRole::kDense,
     "BATCH_MATMUL FULLY_CONNECTED STABLEHLO_DOT_GENERAL FlexBatchMatMul FlexBatchMatMulV2 "
     "FlexBatchMatMulV3 FlexEinsum FlexMatMul"},
    {NodeRole::kFilter, "CONV_2D CONV_3D STABLEHLO_CONVOLUTION FlexConv2D FlexConv3D"},
    {NodeRole::kOpaque,
     "AVERAGE_POOL_2D CONV_3D_TRANSPOSE DEPTHWISE_CONV_2D L2_POOL_2D LOG_SOFTMAX MAX_POOL_2D "
     "RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR RFFT2D SOFTMAX SVDF TRANSPOSE_CONV"},
};

NodeRole RoleOf(std::string_view name) {
  const bool custom = name.starts_with(kCustomPrefix);
  if (custom) name.remove_prefix(kCustomPrefix.size());
  for (const auto& [role, names] : kRoles) {
    if (std::ranges::count(Split(names, " "), name) > 0) return role;
  }
  return custom && !name.starts_with("Flex") ? NodeRole::kFilter : NodeRole::kOther;
}

bool IsSignal(const schema::Tensor& tensor) {
  constexpr int kString = 5, kBool = 6;
  const int type = tensor.type();
  if (type == LOCKSTEP_INT32 || type == LOCKSTEP_INT64)
    return tensor.quantization() && SizeOf(tensor.quantization()->scale()) > 0;
  return type != kString && type != kBool;
}

class Unfolder {
 public:
  explicit Unfolder(TfliteFile& file)
      : file_(file), seen_(SizeOf(file.root().subgraphs())), open_(seen_.size()) {}

  Dataflow Unfold() && {
    for (int index = 0; index < std::ssize(seen_); ++index) {
      if (seen_[index]) continue;
      Frame frame = Open(index, NewScope(nullptr), 0);
      std::vector<int> inputs;
      for (const int tensor : List(frame.subgraph.inputs())) {
        if (frame.Has(tensor)) inputs.push_back(frame.values[tensor] = NewValue(frame, tensor));
      }
      std::vector<int> outputs = Run(frame);
      std::erase(outputs, kNone);
      flow_.scopes[frame.scope] = {nullptr, std::move(inputs), std::move(outputs)};
    }
    return std::move(flow_);
  }

 private:
  // One call of a subgraph.
  struct Frame {
    bool Has(int tensor) const { return tensor >= 0 && tensor < std::ssize(values); }

    const schema::Subgraph& subgraph;
    int index, scope, depth;
    std::vector<int> values;  // by tensor
  };

  std::vector<int> List(const flatbuffers::Vector<int32_t>* stored) {
    file_.Spend(SizeOf(stored) * int64_t{sizeof(Dataflow::Value)});
    return stored ? std::vector<int>(stored->begin(), stored->end()) : std::vector<int>();
  }

  int NewScope(const schema::Operator* loop) {
    flow_.scopes.push_back({loop});
    return static_cast<int>(flow_.scopes.size()) - 1;
  }

  int NewValue(const Frame& frame, int tensor) {
    const schema::Tensor& stored = TensorAt(frame.subgraph, tensor);
    const int value = static_cast<int>(flow_.values.size());
    flow_.values.push_back({.original = value,
                            .elements = ElementCount(List(stored.shape())),
                            .signal = IsSignal(stored)});
    return value;
  }

  // What no operator has written is a constant or a variable tensor.
  int Read(Frame& frame, int tensor) {
    if (!frame.Has(tensor)) return kNone;
    int& value = frame.values[tensor];
    if (value != kNone) return value;
    const schema::Tensor& stored = TensorAt(frame.subgraph, tensor);
    value = NewValue(frame, tensor);
    flow_.values[value].constant = !stored.is_variable();
    const std::span<const uint8_t> data = file_.DataOf(stored);
    if (stored.is_variable() || data.empty() || !IsSignal(stored)) return value;
    const auto [known, is_new] = by_buffer_.try_emplace(stored.buffer());
    if (is_new) {
      const std::string_view start(reinterpret_cast<const char*>(data.data()),
                                   std::min(data.size(), kComparedBytes));
      file_.Spend(std::ssize(start));
      known->second = by_bytes_.try_emplace({data.size(), start}, value).first->second;
    }
    return value = known->second;
  }

  std::vector<int> Read(Frame& frame, const flatbuffers::Vector<int32_t>* tensors) {
    std::vector<int> values = List(tensors);
    for (int& value : values) value = Read(frame, value);
    return values;
  }

  Frame Open(int index, int scope, int depth) {
    const schema::Subgraph& subgraph = *file_.root().subgraphs()->Get(index);
    file_.Spend(SizeOf(subgraph.tensors()) * int64_t{sizeof(int)} +
                SizeOf(subgraph.operators()) * int64_t{sizeof(Dataflow::Node)});
    return {subgraph, index, scope, depth, std::vector(SizeOf(subgraph.tensors()), kNone)};
  }

  // Returns the subgraph's outputs.
  std::vector<int> Run(Frame& frame) {
    seen_[frame.index] = open_[frame.index] = true;
    for (int position = 0; position < SizeOf(frame.subgraph.operators()); ++position)
      Apply(frame, *frame.subgraph.operators()->Get(position));
    open_[frame.index] = false;
    return Read(frame, frame.subgraph.outputs());
  }

  bool CanCall(const Frame& caller, int index) const {
    return index >= 0 && index < std::ssize(open_) && !open_[index] && caller.depth < kMaxCallDepth;
  }

  std::vector<int> Call(const Frame& caller, int index, std::span<const int> arguments) {
    if (!CanCall(caller, index)) return {};
    Frame frame = Open(index, caller.scope, caller.depth + 1);
    const std::vector<int> tensors = List(frame.subgraph.inputs());
    for (size_t i = 0; i < std::min(tensors.size(), arguments.size()); ++i) {
      if (frame.Has(tensors[i])) frame.values[tensors[i]] = arguments[i];
    }
    return Run(frame);
  }

  std::vector<int> Loop(const Frame& caller, const schema::Operator& op, int body,
                        const std::vector<int>& initial) {
    if (!CanCall(caller, body)) return {};
    Frame frame = Open(body, NewScope(&op), caller.depth + 1);
    const std::vector<int> in = List(frame.subgraph.inputs()), out = List(frame.subgraph.outputs());
    std::vector<int> states(std::min({in.size(), out.size(), initial.size()}), kNone);
    for (size_t i = 0; i < states.size(); ++i) {
      if (!frame.Has(in[i])) continue;
      frame.values[in[i]] = initial[i];
      if (in[i] == out[i]) continue;  // as weights may be
      states[i] = frame.values[in[i]] = NewValue(frame, in[i]);
      AddNode({&op, NodeRole::kOther, {initial[i]}, {states[i]}, frame.scope});
      flow_.values[states[i]].constant = false;
    }
    std::vector<int> results = Run(frame);
    for (size_t i = 0; i < states.size(); ++i) Carry(results[i], states[i]);
    return results;
  }

  void Carry(int next, int state) {
    if (next != kNone && state != kNone) flow_.carries.push_back({next, state});
  }

  void AddNode(Dataflow::Node node) {
    std::erase(node.inputs, kNone);
    const bool constant = !node.inputs.empty() && std::ranges::all_of(node.inputs, [&](int input) {
      return flow_.values[input].constant;
    });
    for (const int output : node.outputs) {
      Dataflow::Value& value = flow_.values[output];
      value.producer = static_cast<int>(flow_.nodes.size());
      value.constant = constant;
      if (node.role == NodeRole::kCopy && !node.inputs.empty())
        value.original = flow_.values[node.inputs[0]].original;
    }
    flow_.nodes.push_back(std::move(node));
  }

  // The values of an operator that only stands for subgraphs or for a variable. Otherwise empty.
  std::vector<int> Inline(Frame& frame, const schema::Operator& op, const std::vector<int>& inputs,
                          const std::vector<int>& tensors) {
    if (const auto* loop = op.options_as_WhileOptions())
      return Loop(frame, op, loop->body(), inputs);
    if (const auto* loop = op.stablehlo_as_WhileOptions())
      return Loop(frame, op, loop->body(), inputs);
    if (const auto* call = op.options_as_CallOptions()) return Call(frame, call->callee(), inputs);
    if (const auto* call = op.stablehlo_as_CompositeOptions())
      return Call(frame, call->callee(), inputs);
    if (const auto* branch = op.options_as_IfOptions(); branch && !inputs.empty()) {
      const std::span arguments = std::span(inputs).subspan(1);
      std::vector<int> results = Call(frame, branch->then_branch(), arguments);
      const std::vector<int> others = Call(frame, branch->else_branch(), arguments);
      for (size_t i = 0; i < std::min({results.size(), others.size(), tensors.size()}); ++i) {
        if (!frame.Has(tensors[i])) continue;
        const int either = NewValue(frame, tensors[i]);
        AddNode({&op, NodeRole::kOther, {results[i], others[i]}, {either}, frame.scope});
        results[i] = either;
      }
      return results;
    }
    if (const auto* variable = op.options_as_VariableOptions();
        variable && !tensors.empty() && frame.Has(tensors[0])) {
      const std::pair name(flatbuffers::GetStringView(variable->container()),
                           flatbuffers::GetStringView(variable->name()));
      file_.Spend(std::ssize(name.first) + std::ssize(name.second));
      return {variables_.try_emplace(name, NewValue(frame, tensors[0])).first->second};
    }
    return {};
  }

  void Apply(Frame& frame, const schema::Operator& op) {
    const auto [kind, is_new] = kinds_.try_emplace(op.opcode_index());
    if (is_new) {
      const std::string name = file_.NameOf(op);
      const std::optional<Op> ours = file_.OpOf(op);
      kind->second = {ours && HasState(*ours) ? NodeRole::kOpaque : RoleOf(name),
                      name == "ASSIGN_VARIABLE"};
    }
    Dataflow::Node node = {&op, kind->second.role, Read(frame, op.inputs()), {}, frame.scope};
    if (kind->second.assigns && node.inputs.size() == 2) Carry(node.inputs[1], node.inputs[0]);
    const std::vector<int> tensors = List(op.outputs());
    const std::vector<int> inlined = Inline(frame, op, node.inputs, tensors);
    for (size_t i = 0; i < tensors.size(); ++i) {
      if (!frame.Has(tensors[i])) continue;
      const int value =
          i < inlined.size() ? inlined[i] : node.outputs.emplace_back(NewValue(frame, tensors[i]));
      const int before = std::exchange(frame.values[tensors[i]], value);
      if (TensorAt(frame.subgraph, tensors[i]).is_variable()) Carry(value, before);
    }
    if (!node.outputs.empty()) AddNode(std::move(node));
  }

  struct Kind {
    NodeRole role;
    bool assigns;
  };

  TfliteFile& file_;
  Dataflow flow_;
  std::vector<bool> seen_, open_;   // by subgraph
  std::map<uint32_t, Kind> kinds_;  // by operator code
  std::map<uint32_t, int> by_buffer_;
  std::map<std::pair<size_t, std::string_view>, int> by_bytes_;
  std::map<std::pair<std::string_view, std::string_view>, int> variables_;
};

}  // namespace

Dataflow ReadDataflow(TfliteFile file) { return Unfolder(file).Unfold(); }

}  // namespace lockstep
