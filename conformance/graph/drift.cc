#include "conformance/graph/drift.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "base/words.h"
#include "models/graph/exact_nodes.h"
#include "models/saved/given_stream.h"
#include "reference/kernels.h"

namespace lockstep {
namespace {

constexpr int64_t kMaxPoints = 256;
constexpr size_t kMaxTold = 3;  // layers, and outputs
// Float32 sums stay far below this share of a tensor's largest value.
constexpr double kRounding = 1e-4;

std::string ArithmeticOf(Mode mode, const Profile& profile) {
  if (reference::DenseModeUnder(profile.arithmetic, mode) != mode)
    return "it quantizes its input asymmetrically, against the file's option";
  if (!IsQuantized(mode) && profile.has_narrow_floats())
    return "it computes with " + FormatsText(profile);
  if (IsHybrid(mode))
    return "it quantizes its input, so a float's last bit can move a value by a whole level";
  if (!IsQuantized(mode) && !IsConversion(mode)) {
    return IsActivation(mode) ? "it approximates the function in another way"
                              : "it may add its terms in any order";
  }
  std::vector<std::string_view> meanings;
  for (const MethodChoice& choice : Choices()) {
    if (choice.op == OpOf(mode) && choice.matters(mode) && choice.IsMadeIn(profile) &&
        !choice.meaning.empty())
      meanings.push_back(choice.meaning);
  }
  for (const Switch& key : Switches()) {
    if (meanings.empty() && key.matters(mode) && key.IsChanged(profile))
      meanings.push_back(key.meaning);
  }
  if (meanings.empty()) return "a result that is nearly a tie may round either way";
  return fmt::format("it rounds as the profile {} says ({})", profile.name,
                     Split(meanings[0], ";")[0]);
}

int64_t TopOf(const Array& array, int64_t row) {
  const int64_t width = array.shape.back();
  int64_t top = 0;
  for (int64_t i = 1; i < width; ++i) {
    if (ElementOf(array, row * width + i) > ElementOf(array, row * width + top)) top = i;
  }
  return top;
}

class DriftTeller {
 public:
  DriftTeller(const Trial& trial, const Layers& layers, const StreamValues& reference,
              GraphAccount& account)
      : trial_(trial),
        flat_(trial.flat()),
        main_(flat_.main()),
        layers_(layers),
        own_(trial.of_tapped.values),
        reference_(reference),
        account_(account) {}

  void Tell(const Profile& profile) {
    std::optional<Execution> parting = FirstBeyond(kRounding);
    const bool is_slight = !parting;
    if (is_slight) parting = FirstBeyond(0);
    if (!parting && trial_.difference == 0)
      return Add("Every value equals that of LiteRT's reference kernels.");
    if (!parting) {
      Add("Tapped, every value equals that of LiteRT's reference kernels.");
      return TellOutputs();
    }
    TellParting(*parting, profile);
    for (size_t told = 0; const GraphLayer& layer : layers_.list) {
      const std::vector<double> steps = ByStep(layer);
      account_.drift.push_back(Pooled(layer.name, steps));
      if (layer.is_recurrent && !is_slight && told++ < kMaxTold) TellGrowth(layer.name, steps);
    }
    TellOutputs();
  }

 private:
  void Add(std::string line) { account_.lines.push_back(std::move(line)); }

  double DistanceAt(int frame, int tensor) const {
    const SharedArray &own = own_[frame][tensor], &right = reference_[frame][tensor];
    return own && right ? RealDistance(main_.tensors[tensor], *own, *right) : 0;
  }

  std::optional<Execution> FirstBeyond(double share) const {
    for (int frame = 0; frame < std::ssize(own_); ++frame) {
      for (int node = 0; node < std::ssize(main_.nodes); ++node) {
        for (const int output : main_.nodes[node].outputs) {
          const double distance = DistanceAt(frame, output);
          if (distance == 0) continue;
          const Array& right = *reference_[frame][output];
          double largest = 0;
          for (int64_t i = 0; IsFloat(right.type) && i < right.size(); ++i)
            largest = std::max(largest, std::fabs(right.Get(i)));
          if (distance > share * largest) return Execution{frame, node};
        }
      }
    }
    return std::nullopt;
  }

  void TellParting(Execution at, const Profile& profile) {
    const Node& node = main_.nodes[at.node];
    const GraphTensor& y = main_.tensors[node.outputs[0]];
    const double distance = DistanceAt(at.frame, node.outputs[0]);
    const double steps = IsFloat(y.type) || y.scale() <= 0 ? 0 : std::round(distance / y.scale());
    const std::string where =
        WhereaboutsOf(flat_, layers_, at.node).Text(at.frame, flat_.stream.frames);
    const FileOperator* const op = flat_.OperatorAt(node);
    const std::optional<Mode> mode = op ? ModeOf(op->model) : std::nullopt;
    const bool is_right = trial_.FindingOf(node) <= GraphFinding::kMoved;
    const std::string cause =
        !is_right ? "Lockstep does not judge that operator"
        : FellBack(trial_.tapped, node)
            ? "That is legal: LiteRT's own optimized kernel runs it"
            : "That is legal: " + (mode ? ArithmeticOf(*mode, profile)
                                        : "it computes with " + FormatsText(profile));
    Add(fmt::format("It parts from LiteRT's reference kernels at {}{}, by {}. {}.", Label(node),
                    where.empty() ? "" : " (" + where + ")",
                    steps == 1  ? "one step"
                    : steps > 1 ? fmt::format("{} steps", steps)
                                : fmt::format("{:.2g}", distance),
                    cause));
  }

  // Where a state is carried, the steps of all frames follow each other. Otherwise they start anew.
  std::vector<double> ByStep(const GraphLayer& layer) const {
    const bool goes_on = (layer.is_recurrent && !layer.is_lowered) ||
                         std::ranges::any_of(flat_.stream.feeds, [](const Feed& feed) {
                           return feed.carried_from != kAbsent;
                         });
    std::vector<double> differences;
    for (size_t frame = 0, step = 0; frame < own_.size(); ++frame, step *= goes_on) {
      for (const GraphLayer::Step& one : layer.steps) {
        for (const double distance : WithinNode(static_cast<int>(frame), main_.nodes[one.node])) {
          differences.resize(std::max(differences.size(), step + 1));
          differences[step] = std::max(differences[step], distance);
          ++step;
        }
      }
    }
    return differences;
  }

  // A fused layer has all of its steps in one output.
  std::vector<double> WithinNode(int frame, const Node& node) const {
    const int tensor = node.outputs[0];
    const Model& model = flat_.OperatorAt(node)->model;
    const SharedArray &own = own_[frame][tensor], &right = reference_[frame][tensor];
    if (!HasState(model.op) || !own || !right || own->shape.size() != 3 ||
        own->shape != right->shape)
      return {DistanceAt(frame, tensor)};
    const Shape& shape = own->shape;
    const bool time_major = model.options.time_major;
    const double scale = IsFloat(own->type) ? 1 : main_.tensors[tensor].scale();
    std::vector<double> steps(shape[time_major ? 0 : 1]);
    for (int64_t i = 0, count = own->size(); i < count; ++i) {
      double& step = steps[time_major ? i / shape[2] / shape[1] : i / shape[2] % shape[1]];
      step = std::max(step, scale * std::fabs(own->Get(i) - right->Get(i)));
    }
    return steps;
  }

  static LayerDrift Pooled(const std::string& name, const std::vector<double>& steps) {
    LayerDrift drift = {name, std::ssize(steps),
                        std::vector<double>(std::min(std::ssize(steps), kMaxPoints))};
    for (int64_t step = 0; step < drift.steps; ++step) {
      double& point = drift.differences[step * std::ssize(drift.differences) / drift.steps];
      point = std::max(point, std::stod(fmt::format("{:.3g}", std::min(steps[step], 1e38))));
    }
    return drift;
  }

  void TellGrowth(const std::string& layer, const std::vector<double>& steps) {
    const auto first = std::ranges::find_if(steps, [](double distance) { return distance > 0; });
    const auto peak = std::ranges::max_element(steps);
    if (first == steps.end()) return;
    Add(first == peak
            ? fmt::format("In {} the difference is at most {:.2g}.", layer, *peak)
            : fmt::format("In {} the difference grows from {:.2g} at step {} to {:.2g} at step {}.",
                          layer, *first, first - steps.begin(), *peak, peak - steps.begin()));
  }

  // Whether it comes from a layer's head, and is not a state.
  bool HasClasses(int tensor, const std::vector<int>& producers) const {
    for (int node = producers[tensor], last = INT32_MAX; node != kAbsent && node < last;) {
      const Node& source = main_.nodes[last = node];
      if (const int layer = layers_.parts[node].layer; layer != kAbsent)
        return !layers_.list[layer].is_recurrent;
      if (!flat_.OperatorAt(source) && !IsExact(source, main_)) return true;
      node = source.inputs.empty() || source.inputs[0] == kAbsent ? kAbsent
                                                                  : producers[source.inputs[0]];
    }
    return false;
  }

  std::string ClassClause(const StreamValues& outputs, size_t position, int tensor) const {
    int64_t rows = 0, changed = 0;
    for (size_t frame = 0; frame < outputs.size(); ++frame) {
      const Array &own = *outputs[frame][position], &right = *reference_[frame][tensor];
      if (own.shape != right.shape || own.shape.empty() || own.shape.back() < 2) return "";
      for (int64_t row = 0; row < own.size() / own.shape.back(); ++row, ++rows)
        changed += TopOf(own, row) != TopOf(right, row);
    }
    if (changed == 0) return ", and its top class stays the same";
    if (rows > 1) return fmt::format(", and its top class changes in {} of {} rows", changed, rows);
    return fmt::format(", and its top class changes from {} to {}",
                       TopOf(*reference_[0][tensor], 0), TopOf(*outputs[0][position], 0));
  }

  // Those of the untouched run, which are what the user sees.
  void TellOutputs() {
    const Run& run = trial_.untouched;
    const std::vector<int> producers = Producers(main_);
    const std::vector<GraphSlot> slots = OutputsOfGraph(trial_.model.test().file->bytes());
    std::vector<std::string> lines[2];  // those with classes first
    for (size_t position = 0; position < run.tensors.size(); ++position) {
      const int tensor = run.tensors[position];
      if (!reference_[0][tensor]) continue;
      double largest = 0;
      for (size_t frame = 0; frame < run.frames.size(); ++frame)
        largest =
            std::max(largest, RealDistance(main_.tensors[tensor], *run.frames[frame][position],
                                           *reference_[frame][tensor]));
      const std::string classes = largest > 0 && HasClasses(tensor, producers)
                                      ? ClassClause(run.frames, position, tensor)
                                      : "";
      const std::string& name =
          slots[std::ranges::find(flat_.outputs, tensor) - flat_.outputs.begin()].names.back();
      lines[classes.empty()].push_back(
          largest == 0
              ? fmt::format("'{}' does not move", Printable(name))
              : fmt::format("'{}' moves by up to {:.2g}{}", Printable(name), largest, classes));
    }
    lines[0].insert(lines[0].end(), lines[1].begin(), lines[1].end());
    lines[0].resize(std::min(lines[0].size(), kMaxTold));
    if (!lines[0].empty()) Add("The output " + Join(lines[0], "; ") + ".");
  }

  const Trial& trial_;
  const FlatGraph& flat_;
  const Subgraph& main_;
  const Layers& layers_;
  const StreamValues &own_, &reference_;
  GraphAccount& account_;
};

}  // namespace

void DescribeDrift(const Trial& trial, const Layers& layers, const StreamValues& reference,
                   const Profile& profile, GraphAccount& account) {
  DriftTeller(trial, layers, reference, account).Tell(profile);
}

}  // namespace lockstep
