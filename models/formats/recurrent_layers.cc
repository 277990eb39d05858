#include "models/formats/recurrent_layers.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <span>

#include "base/words.h"
#include "models/formats/dataflow.h"

namespace lockstep {
namespace {

using Node = Dataflow::Node;

constexpr int kSeveral = -2;
// An LSTM whose gates have separate weights has eight products in a step.
constexpr size_t kMaxSources = 8;

constexpr std::string_view kCellWords = "LSTM Lstm lstm GRU Gru gru RNN Rnn rnn";
constexpr std::string_view kCompiledModels =
    "DISPATCH_OP NeutronGraph edgetpu-custom-op ethos-u vsi-npu";
constexpr int kCircleGru = -5;

// What has happened to a value since the last product. Only an LSTM and a GRU gate a tanh of
// something that is itself gated: o ⊙ tanh(i ⊙ tanh(…) + …) and (1 − z) ⊙ tanh(r ⊙ … + …).
enum Mark : uint8_t {
  kGate = 1,
  kTanh = 2,
  kGated = 4,
  kGatedTanh = 8,
  kGruCandidate = 16,
  kLstmCandidate = 32,
};

// What is known of a value.
struct Past {
  // The inputs and the results of products that it is made of, with no product between. Only the
  // latest are kept, since an LSTM's cell state is made of every step before.
  std::vector<int> sources;
  int input = kNone;  // the one input of the graph that it depends on, or kSeveral
  uint8_t marks = 0;
};

// What has been seen in one scope.
struct Signs {
  std::set<const Node*> witnesses;  // each is part of a layer
  std::set<const Node*> on_cycles;  // and so is all that its state goes through
  bool repeated = false, gated = false;
  std::set<std::string_view> cells;
};

bool IsProduct(const Node& node) {
  return node.role == NodeRole::kDense || node.role == NodeRole::kFilter;
}

// For each vertex, a number that it shares with just those that lie on a cycle with it (Kosaraju).
std::vector<int> Components(const std::vector<std::vector<int>>& successors) {
  const int count = static_cast<int>(successors.size());
  std::vector<std::vector<int>> predecessors(count);
  std::vector<int> finished, stack, component(count, kNone);
  std::vector<int> next(count, kNone);  // the successor to look at, once a vertex has been entered
  for (int start = 0; start < count; ++start) {
    if (next[start] != kNone) continue;
    for (stack = {start}, next[start] = 0; !stack.empty();) {
      const int from = stack.back();
      if (next[from] == std::ssize(successors[from])) {
        finished.push_back(from);
        stack.pop_back();
        continue;
      }
      const int to = successors[from][next[from]++];
      predecessors[to].push_back(from);
      if (next[to] != kNone) continue;
      next[to] = 0;
      stack.push_back(to);
    }
  }
  for (auto start = finished.rbegin(); start != finished.rend(); ++start) {
    for (stack = {*start}; !stack.empty();) {
      const int to = stack.back();
      stack.pop_back();
      if (component[to] != kNone) continue;
      component[to] = *start;
      stack.insert(stack.end(), predecessors[to].begin(), predecessors[to].end());
    }
  }
  return component;
}

class Finder {
 public:
  explicit Finder(const Dataflow& flow)
      : flow_(flow), pasts_(flow.values.size()), signs_(flow.scopes.size()) {
    for (const Dataflow::Scope& scope : flow.scopes) {
      for (const int input : scope.inputs) {
        pasts_[input].input = input;
        if (flow.values[input].signal) pasts_[input].sources = {input};
      }
    }
    for (const Node& node : flow.nodes) {
      Follow(node);
      FindRepeatedWeights(node);
    }
    for (const Dataflow::Scope& scope : flow.scopes) {
      for (const int output : scope.outputs) FindStateHandedOut(output);
    }
    FindCycles();
  }

  const std::vector<Signs>& signs() const { return signs_; }  // by scope

 private:
  Signs& Note(const Node& witness, int state) {
    Signs& signs = signs_[witness.scope];
    signs.witnesses.insert(&witness);
    signs.gated |= (pasts_[state].marks & kGated) != 0;
    return signs;
  }

  // The product that computes the value, or null.
  const Node* ProductOf(int value) const {
    const int producer = flow_.values[value].producer;
    if (producer == kNone) return nullptr;
    const Node& node = flow_.nodes[producer];
    return IsProduct(node) && node.inputs.size() >= 2 ? &node : nullptr;
  }

  // A matrix product may have its weights on either side.
  int DataPosition(const Node& product) const {
    return flow_.values[product.inputs[0]].constant && !flow_.values[product.inputs[1]].constant;
  }
  int Data(const Node& product) const { return product.inputs[DataPosition(product)]; }
  int Weights(const Node& product) const {
    return flow_.values[product.inputs[1 - DataPosition(product)]].original;
  }

  bool ShareWeights(const Node* one, const Node* other) const {
    return one && other && one != other && Weights(*one) == Weights(*other);
  }

  void Follow(const Node& node) {
    const bool anew = IsProduct(node) || node.role == NodeRole::kOpaque;
    Past past;
    int varying = 0;
    for (size_t position = 0; position < node.inputs.size(); ++position) {
      const Past& operand = pasts_[node.inputs[position]];
      if (operand.input != kNone && operand.input != past.input)
        past.input = past.input == kNone ? operand.input : kSeveral;
      // The converter may turn the sum of two products into the bias of one.
      if (anew && (node.role != NodeRole::kDense || position < 2)) continue;
      const Dataflow::Value& value = flow_.values[node.inputs[position]];
      varying += value.signal && !value.constant;
      past.marks |= operand.marks;
      past.sources.insert(past.sources.end(), operand.sources.begin(), operand.sources.end());
    }
    if (anew || (past.sources.empty() && past.input != kNone))
      past.sources.push_back(node.outputs[0]);
    std::ranges::sort(past.sources, std::greater());
    const size_t distinct = std::ranges::unique(past.sources).begin() - past.sources.begin();
    past.sources.resize(std::min(distinct, kMaxSources));
    if (varying > 1) past.marks &= ~kGate;
    past.marks = MarksAfter(node, past.marks);
    for (const int output : node.outputs)
      pasts_[output] = flow_.values[output].signal ? past : Past{.input = past.input};
  }

  uint8_t MarksAfter(const Node& node, uint8_t marks) {
    if (node.role == NodeRole::kSigmoid) return kGate;
    if (node.role == NodeRole::kTanh)
      return kTanh | (marks & kGatedTanh ? kLstmCandidate : marks & kGated ? kGruCandidate : 0);
    if (node.role != NodeRole::kMul || node.inputs.size() != 2) return marks;
    const uint8_t left = pasts_[node.inputs[0]].marks, right = pasts_[node.inputs[1]].marks;
    if (!((left | right) & kGate)) return marks;
    const uint8_t gated = left & kGate ? right : left;
    if (gated & (kLstmCandidate | kGruCandidate))
      Note(node, node.inputs[0]).cells.insert(gated & kLstmCandidate ? "an LSTM" : "a GRU");
    return kGated | (gated & kTanh ? kGatedTanh : 0);
  }

  // Unrolled: a product meets its own earlier result, mixed with something else. With two steps
  // from a zero state R is used once, but W·x₂ + R·f(W·x₁) repeats W.
  void FindRepeatedWeights(const Node& node) {
    const auto repeats = [&](const Node* product, int value) {
      return std::ranges::any_of(pasts_[value].sources, [&](int source) {
        return ShareWeights(product, ProductOf(source));
      });
    };
    const int result = node.outputs[0];
    if (const Node* product = ProductOf(result)) {
      const int state = Data(node);
      if (pasts_[state].sources.size() > 1 && repeats(product, state))
        Note(node, state).repeated = true;
    }
    if (node.role != NodeRole::kSum && node.role != NodeRole::kDense) return;
    for (const int term : pasts_[result].sources) {
      const Node* recurrent = ProductOf(term);
      if (!recurrent || recurrent->role != NodeRole::kDense) continue;
      for (const int other : pasts_[result].sources) {
        if (other != term && repeats(ProductOf(other), Data(*recurrent)))
          Note(*recurrent, Data(*recurrent)).repeated = true;
      }
    }
  }

  // One step: an input goes through one matrix product, meets another input, and leaves in its own
  // size. A bare product is the last layer of a regression, as is one with a single result.
  void FindStateHandedOut(int output) {
    const Dataflow::Value& next = flow_.values[output];
    if (pasts_[output].input != kSeveral || next.elements < 2) return;
    if (const Node* last = ProductOf(next.original)) {
      const schema::DenseOptions* options = last->op->options_as_DenseOptions();
      if ((!options || options->activation() == 0) && pasts_[output].sources.size() == 1) return;
    }
    for (const int term : pasts_[output].sources) {
      const Node* product = ProductOf(term);
      if (!product || product->role != NodeRole::kDense) continue;
      for (const int state : pasts_[Data(*product)].sources) {
        if (pasts_[state].input == state && flow_.values[state].elements == next.elements)
          Note(*product, output).witnesses.insert(&flow_.nodes[next.producer]);
      }
    }
  }

  // A loop or a variable carries a state through a product, or scales it and adds a product. A
  // counter, a delay line and a list of results are carried too, but through neither.
  void FindCycles() {
    if (flow_.carries.empty()) return;
    const int first_node = static_cast<int>(flow_.values.size());
    std::vector<std::vector<int>> successors(first_node + flow_.nodes.size());
    for (const auto& [next, state] : flow_.carries) successors[next].push_back(state);
    for (int at = 0; at < std::ssize(flow_.nodes); ++at) {
      for (const int input : flow_.nodes[at].inputs) {
        if (flow_.values[input].signal) successors[input].push_back(first_node + at);
      }
      successors[first_node + at] = flow_.nodes[at].outputs;
    }
    const std::vector<int> component = Components(successors);

    // Training, too, carries variables through products, but then those are the weights.
    const auto is_layer = [&](const Node* product) {
      return product &&
             (flow_.scopes[product->scope].loop || flow_.values[Weights(*product)].constant);
    };
    std::map<int, const Node*> scalings;  // by component
    std::map<int, std::vector<const Node*>> members;
    std::set<int> layers;
    std::set<int> fed;  // the components that add a product
    for (int at = 0; at < std::ssize(flow_.nodes); ++at) {
      const Node& node = flow_.nodes[at];
      const int cycle = component[first_node + at];
      const int result = node.outputs[0];
      if (component[result] != cycle) continue;
      if (is_layer(ProductOf(result))) Note(node, Data(node)), layers.insert(cycle);
      if (node.role == NodeRole::kMul) scalings[cycle] = &node;
      members[cycle].push_back(&node);
      if (node.role == NodeRole::kSum &&
          std::ranges::any_of(pasts_[result].sources,
                              [&](int source) { return is_layer(ProductOf(source)); }))
        fed.insert(cycle);
    }
    for (const auto& [cycle, scaling] : scalings) {
      if (fed.contains(cycle)) Note(*scaling, scaling->outputs[0]), layers.insert(cycle);
    }
    for (const int cycle : layers) {
      for (const Node* node : members[cycle]) signs_[node->scope].on_cycles.insert(node);
    }
  }

  const Dataflow& flow_;
  std::vector<Past> pasts_;  // by value
  std::vector<Signs> signs_;
};

// By value, the nodes that read it.
std::vector<std::vector<const Node*>> Readers(const Dataflow& flow) {
  std::vector<std::vector<const Node*>> readers(flow.values.size());
  for (const Node& node : flow.nodes) {
    for (const int input : node.inputs) readers[input].push_back(&node);
  }
  return readers;
}

// The operators around the witnesses: back to the nearest products, and on through the arithmetic
// that a cell ends with. A convolution is part of a layer only if it feeds a witness.
std::set<const schema::Operator*> PartsAround(const Dataflow& flow,
                                              std::span<const std::vector<const Node*>> readers,
                                              const Signs& signs) {
  const std::set<const Node*>& witnesses = signs.witnesses;
  std::set<const Node*> parts = witnesses;
  parts.insert(signs.on_cycles.begin(), signs.on_cycles.end());
  const auto spread = [&](auto for_each_neighbour) {
    for (std::vector<const Node*> open(parts.begin(), parts.end()); !open.empty();) {
      const Node* node = open.back();
      open.pop_back();
      for_each_neighbour(*node, [&](const Node* next) {
        if (next->scope == node->scope && parts.insert(next).second) open.push_back(next);
      });
    }
  };
  const auto back = [&](bool takes_filters) {
    spread([&](const Node& node, auto take) {
      if (IsProduct(node) && !witnesses.contains(&node)) return;
      for (const int input : node.inputs) {
        const Dataflow::Value& value = flow.values[input];
        if (value.producer == kNone || value.constant || !value.signal) continue;
        const Node& source = flow.nodes[value.producer];
        if (source.role != NodeRole::kOpaque && (takes_filters || source.role != NodeRole::kFilter))
          take(&source);
      }
    });
  };
  back(/*takes_filters=*/true);
  spread([&](const Node& node, auto take) {
    for (const Node* reader : readers[node.outputs[0]]) {
      if (reader->role <= NodeRole::kTanh) take(reader);
    }
  });
  back(/*takes_filters=*/false);
  std::set<const schema::Operator*> operators;
  for (const Node* node : parts) operators.insert(node->op);
  return operators;
}

void AddLoweredLayers(const TfliteFile& file, std::vector<RecurrentLayer>& layers) {
  const Dataflow flow = ReadDataflow(file);
  const Finder finder(flow);
  const auto readers = Readers(flow);
  std::set<const schema::Operator*> loops;  // one in a subgraph is seen at each call of that
  for (size_t scope = 0; scope < flow.scopes.size(); ++scope) {
    Signs signs = finder.signs()[scope];
    const schema::Operator* loop = flow.scopes[scope].loop;
    if (signs.witnesses.empty() || (loop && !loops.insert(loop).second)) continue;
    if (signs.cells.empty()) signs.cells = {signs.gated ? "a gated cell" : "an RNN"};
    const LayerForm form = loop             ? LayerForm::kLoop
                           : signs.repeated ? LayerForm::kUnrolled
                                            : LayerForm::kStep;
    const std::set<const schema::Operator*> parts = PartsAround(flow, readers, signs);
    for (const std::string_view cell : signs.cells)
      layers.push_back({form, std::string(cell), parts});
  }
}

void AddFusedLayer(const TfliteFile& file, const schema::Subgraph& subgraph,
                   const schema::Operator& op, std::vector<RecurrentLayer>& layers) {
  const std::string name = file.NameOf(op);
  if (const char* form = file.UncheckedForm(subgraph, op)) {
    layers.push_back({LayerForm::kFused, name + ' ' + form, {&op}});
  } else if (name == "SVDF" || file.CodeOf(op) == kCircleGru) {
    layers.push_back({LayerForm::kFused, name == "SVDF" ? name : "GRU", {&op}});
  } else if (name.starts_with(kCustomPrefix)) {
    const std::string own = name.substr(kCustomPrefix.size());
    const auto says = [&](std::string_view word) { return own.find(word) != own.npos; };
    if (std::ranges::any_of(Split(kCellWords, " "), says)) {
      layers.push_back({LayerForm::kFused, own, {&op}});
    } else if (std::ranges::any_of(Split(kCompiledModels, " "), says)) {
      layers.push_back({LayerForm::kCompiled, own, {&op}});
    }
  }
}

}  // namespace

std::vector<RecurrentLayer> FindRecurrentLayers(const TfliteFile& file) {
  std::vector<RecurrentLayer> layers;
  AddLoweredLayers(file, layers);
  for (const schema::Subgraph* subgraph : *file.root().subgraphs()) {
    for (int position = 0; position < SizeOf(subgraph->operators()); ++position)
      AddFusedLayer(file, *subgraph, *subgraph->operators()->Get(position), layers);
  }
  return layers;
}

}  // namespace lockstep
