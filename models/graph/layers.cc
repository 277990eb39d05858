#include "models/graph/layers.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <variant>

#include "base/words.h"

namespace lockstep {
namespace {

constexpr std::string_view kCopies = "DEQUANTIZE EXPAND_DIMS QUANTIZE RESHAPE SQUEEZE";
constexpr std::string_view kSplits = "SLICE SPLIT SPLIT_V STRIDED_SLICE UNPACK";
constexpr std::string_view kAllGates = "the gates'";

bool IsAmong(const Node& node, std::string_view names) {
  return std::ranges::count(Split(names, " "), node.name) > 0;
}

// A cell is known by its activations. The rest of it is what they read, back to the products.
class CellFinder {
 public:
  explicit CellFinder(const FlatGraph& flat)
      : flat_(flat),
        main_(flat.main()),
        producers_(Producers(main_)),
        readers_(Readers(main_)),
        found_{.parts = std::vector<LayerPart>(main_.nodes.size())} {}

  Layers Find() && {
    for (const auto find : {&CellFinder::FindLstm, &CellFinder::FindGru, &CellFinder::FindRnn,
                            &CellFinder::FindSingle}) {
      for (int node = 0; node < std::ssize(main_.nodes); ++node) {
        if (IsFree(node) && OursAt(node)) (this->*find)(node);
      }
    }
    Number();
    return std::move(found_);
  }

 private:
  struct Seed {
    int node;  // or kAbsent
    std::string_view owner;
  };

  // sigmoid ⊙ other, or (1 − sigmoid) ⊙ other.
  struct Gated {
    explicit operator bool() const { return mul != kAbsent; }

    int mul = kAbsent, gate = kAbsent, other = kAbsent;  // nodes
  };

  const FileOperator* OursAt(int node) const {
    const FileOperator* const op = flat_.OperatorAt(main_.nodes[node]);
    return op && !op->model.inputs.empty() && !op->model.outputs.empty() ? op : nullptr;
  }
  bool IsFree(int node) const { return found_.parts[node].layer == kAbsent; }
  bool Is(int node, std::string_view name) const {
    return node != kAbsent && main_.nodes[node].name == name && OursAt(node);
  }

  // The tensor that an operand is a copy of.
  int Original(int node, size_t position) const {
    for (;; position = 0) {
      const std::vector<int>& inputs = main_.nodes[node].inputs;
      const int tensor = position < inputs.size() ? inputs[position] : kAbsent;
      if (tensor == kAbsent || producers_[tensor] == kAbsent || producers_[tensor] >= node ||
          !IsAmong(main_.nodes[producers_[tensor]], kCopies))
        return tensor;
      node = producers_[tensor];
    }
  }

  int Source(int node, size_t position) const {
    const int tensor = Original(node, position);
    return tensor == kAbsent ? kAbsent : producers_[tensor];
  }

  Gated GatedAt(int node) const {
    for (int side = 0; side < 2 && Is(node, "MUL"); ++side) {
      int gate = Source(node, side);
      if (Is(gate, "SUB")) gate = Source(gate, 1);
      if (Is(gate, "LOGISTIC")) return {node, gate, Source(node, 1 - side)};
    }
    return {};
  }

  // The first free node of these kinds that reads the node's result.
  int ReaderOf(int node, std::string_view name) const {
    for (const int reader : readers_[main_.nodes[node].outputs[0]]) {
      if (reader > node && IsFree(reader) && Is(reader, name)) return reader;
    }
    return kAbsent;
  }

  void FindLstm(int node) {
    const Gated output = GatedAt(node);
    if (!output || !Is(output.other, "TANH")) return;
    const int state = Source(output.other, 0);
    Gated update = GatedAt(state), kept;
    if (Is(state, "ADD")) {
      update = GatedAt(Source(state, 0)), kept = GatedAt(Source(state, 1));
      if (!Is(update.other, "TANH")) std::swap(update, kept);
    }
    if (!Is(update.other, "TANH")) return;
    AddCell("LSTM", {node, main_.nodes[state].outputs[0]},
            {{kept.gate, "the forget gate's"},
             {update.gate, "the input gate's"},
             {update.other, "the cell gate's"},
             {output.gate, "the output gate's"}},
            {{kept.mul, "the cell state's"},
             {update.mul, "the cell state's"},
             {state, "the cell state's"},
             {output.other, "the output's"},
             {node, "the output's"}});
  }

  // z ⊙ h + (1 − z) ⊙ n, or n + z ⊙ (h − n).
  void FindGru(int node) {
    if (!Is(node, "TANH") || !OursAt(node)->is_lowered) return;
    const int difference = ReaderOf(node, "SUB");
    const Gated update = GatedAt(ReaderOf(difference == kAbsent ? node : difference, "MUL"));
    if (!update) return;
    const int sum = ReaderOf(update.mul, "ADD"), last = sum == kAbsent ? update.mul : sum;
    const Gated reset = ResetBefore(node, /*depth=*/4);
    AddCell("GRU", {last},
            {{update.gate, "the update gate's"},
             {reset.gate, "the reset gate's"},
             {node, "the candidate's"}},
            {{reset.mul, "the reset gate's"}, {last, "the output's"}});
  }

  // It stands before or after the recurrent product.
  Gated ResetBefore(int node, int depth) const {
    for (int position = 0; position < 3 && depth > 0; ++position) {
      const int source = Source(node, position);
      if (source == kAbsent || !IsFree(source)) continue;
      Gated reset = GatedAt(source);
      if (Is(source, "ADD") || Is(source, "FULLY_CONNECTED"))
        reset = ResetBefore(source, depth - 1);
      if (reset) return reset;
    }
    return {};
  }

  void FindRnn(int node) {
    if (Is(node, "TANH") && OursAt(node)->is_lowered)
      AddCell("RNN", {node}, {{node, "the cell's"}}, {});
  }

  void FindSingle(int position) {
    const Node& node = main_.nodes[position];
    const OperatorInfo& op = Info(OursAt(position)->model.op);
    if (op.op != Op::kFc && !HasState(op.op)) return;
    const auto [layer, is_new] = singles_.try_emplace(OursAt(position), found_.list.size());
    if (is_new) {
      found_.list.push_back(
          {HasState(op.op) ? std::string(op.short_name) : Label(node), HasState(op.op), false});
    }
    found_.parts[position] = {layer->second,
                              static_cast<int>(found_.list[layer->second].steps.size())};
    found_.list[layer->second].steps.push_back({position});
  }

  // Two cells are steps of one layer if they share weights, or meet with no product between.
  void AddCell(std::string_view kind, GraphLayer::Step step, std::vector<Seed> gates,
               const std::vector<Seed>& others) {
    for (const Seed& gate : gates) {
      if (gate.node != kAbsent) step.arguments.push_back(main_.nodes[gate.node].inputs[0]);
    }
    std::vector<Seed> open = std::move(gates);
    open.insert(open.end(), others.begin(), others.end());
    std::erase_if(open, [](const Seed& seed) { return seed.node == kAbsent; });
    std::map<int, std::string_view> members;
    for (const Seed& seed : open) members.emplace(seed.node, seed.owner);
    int layer = kAbsent;
    std::vector<Weights> weights;
    for (size_t next = 0; next < open.size(); ++next) {
      const auto [node, owner] = open[next];
      const bool is_product = Is(node, "FULLY_CONNECTED");
      if (is_product) weights.push_back(WeightsOf(node));
      const std::vector<int>& inputs = main_.nodes[node].inputs;
      for (const int input :
           std::span(inputs).subspan(is_product ? std::min<size_t>(2, inputs.size()) : 0)) {
        const int source = input == kAbsent ? kAbsent : producers_[input];
        if (source == kAbsent || !MayJoin(source)) continue;
        if (!IsFree(source)) {
          if (found_.list[found_.parts[source].layer].name == kind)
            layer = found_.parts[source].layer;
        } else if (const std::string_view own =
                       IsAmong(main_.nodes[source], kSplits) ? kAllGates : owner;
                   members.emplace(source, own).second) {
          open.push_back({source, own});
        }
      }
    }
    for (const Weights& one : weights) {
      if (layer == kAbsent && by_weights_.contains(one)) layer = by_weights_[one];
    }
    if (layer == kAbsent) {
      layer = static_cast<int>(found_.list.size());
      found_.list.push_back({std::string(kind)});
    }
    for (const Weights& one : weights) by_weights_.emplace(one, layer);
    std::vector<GraphLayer::Step>& steps = found_.list[layer].steps;
    for (const auto& [node, owner] : members)
      found_.parts[node] = {layer, static_cast<int>(steps.size()), owner};
    steps.push_back(std::move(step));
  }

  // Another activation belongs to another step or layer.
  bool MayJoin(int node) const {
    if (IsAmong(main_.nodes[node], kCopies) || IsAmong(main_.nodes[node], kSplits)) return true;
    return OursAt(node) && OursAt(node)->is_lowered &&
           IsAmong(main_.nodes[node], "ADD FULLY_CONNECTED MUL SUB");
  }

  using Weights = std::variant<const Array*, int>;
  Weights WeightsOf(int product) const {
    const int tensor = Original(product, 1);
    if (tensor == kAbsent || !main_.tensors[tensor].constant) return tensor;
    return main_.tensors[tensor].constant.get();
  }

  void Number() {
    std::vector<int> order(found_.list.size()), ranks(order.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int layer) { return found_.list[layer].steps[0].node; });
    std::vector<GraphLayer> sorted;
    for (int recurrent = 0; const int index : order) {
      ranks[index] = static_cast<int>(sorted.size());
      GraphLayer& layer = sorted.emplace_back(std::move(found_.list[index]));
      if (layer.is_recurrent) layer.name += fmt::format(" layer {}", ++recurrent);
    }
    found_.list = std::move(sorted);
    for (LayerPart& part : found_.parts) {
      if (part.layer != kAbsent) part.layer = ranks[part.layer];
    }
  }

  const FlatGraph& flat_;
  const Subgraph& main_;
  const std::vector<int> producers_;
  const std::vector<std::vector<int>> readers_;
  Layers found_;
  std::map<Weights, int> by_weights_;
  std::map<const FileOperator*, int> singles_;
};

}  // namespace

Layers FindLayers(const FlatGraph& flat) { return CellFinder(flat).Find(); }

}  // namespace lockstep
