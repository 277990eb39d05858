#include "conformance/graph/reduce.h"

#include <algorithm>

#include "base/error.h"
#include "models/graph/edits.h"

namespace lockstep {
namespace {

// A try that hangs takes the whole time limit, so it counts as many.
constexpr int kMaxTries = 600, kTriesOfHang = 150;
// All tries together run no more operators than this many of the first, or than the least.
constexpr int64_t kMaxWholeRuns = 20, kLeastOperators = 50'000;

int64_t OperatorsRunBy(const Trial& trial) {
  return std::ssize(trial.flat().main().nodes) * trial.flat().stream.frames;
}

// The target's own where the tapped run has them, and otherwise zeros.
std::vector<SharedArray> ValuesAt(const Trial& trial, int tensor) {
  const StreamValues& frames = trial.of_tapped.values;
  const GraphTensor& stored = trial.flat().main().tensors[tensor];
  const auto feed = std::ranges::find(trial.flat().stream.feeds, tensor, &Feed::tensor);
  if (frames.empty() && feed != trial.flat().stream.feeds.end()) return feed->values;
  if (frames.empty() && TypeSize(stored.type) > 0 &&
      ElementCount(stored.shape) < kMaxTappedElements &&
      std::ranges::none_of(stored.shape, [](int32_t size) { return size < 0; }))
    return {Shared(Array::Zeros(stored.type, stored.shape))};
  std::vector<SharedArray> values;
  for (const FrameValues& frame : frames) {
    if (!frame[tensor] || frame[tensor]->shape != frames[0][tensor]->shape) return {};
    values.push_back(frame[tensor]);
  }
  return values;
}

class Reducer {
 public:
  Reducer(const Trial& original, Target& target, const TargetRecord& record)
      : original_(original),
        target_(target),
        record_(record),
        room_(std::max(kLeastOperators, kMaxWholeRuns * OperatorsRunBy(original))) {}

  Reduction Run() && {
    Reduction reduction;
    reduction.needs_taps = Begin();
    if (!best_) return reduction;
    if (!IsWrong()) TryStretches();
    DropFrames();
    for (bool is_smaller = true; is_smaller;) {
      is_smaller = DropNodes();
      while (DropDetail()) is_smaller = true;
    }
    DropFrames();
    Draft inside = Now();
    for (Subgraph& subgraph : inside.graph.subgraphs) {
      for (GraphTensor& tensor : subgraph.tensors)
        reduction.needs_outside_constant |= std::exchange(tensor.is_outside, false);
    }
    const bool is_styled = std::exchange(inside.graph.file_style, {}) != FileStyle::kUsual;
    tries_ = 0, room_ = 1;
    if ((is_styled || reduction.needs_outside_constant) && Accept(inside))
      reduction.needs_outside_constant = false;
    reduction.trial = std::move(best_);
    return reduction;
  }

 private:
  // Returns whether it took more outputs than the model has.
  bool Begin() {
    const FlatGraph& flat = original_.flat();
    const auto draft_of = [&](Graph graph, Stream stream) {
      for (size_t index = 0; index < stream.feeds.size(); ++index) {
        if (std::exchange(stream.feeds[index].carried_from, kAbsent) == kAbsent) continue;
        const std::vector<SharedArray> values =
            ValuesAt(original_, flat.stream.feeds[index].tensor);
        if (!values.empty()) stream.feeds[index].values = values;
      }
      return Pruned({std::move(graph), std::move(stream)});
    };
    const auto try_flat = [&](Taps taps) {
      return Accept(draft_of(original_.model.WithTaps(taps), flat.stream));
    };
    if (original_.standing != Standing::kRight) {
      // A straight graph is the easier to cut and to read.
      if (original_.model.graph().subgraphs.size() > 1) try_flat(Taps::kNone);
      if (!IsWrong()) Accept(draft_of(original_.model.graph(), original_.model.test().stream));
    }
    if (IsWrong() || original_.standing == Standing::kWrong) return false;
    const bool is_tapped_wrong = original_.of_tapped.Unwaived() != nullptr;
    return (original_.of_joints && try_flat(Taps::kJoints) && IsWrong()) ||
           (is_tapped_wrong && try_flat(Taps::kAll) && IsWrong());
  }

  bool IsWrong() const { return best_ && best_->standing == Standing::kWrong; }
  Draft Now() const { return {best_->model.graph(), best_->model.test().stream}; }

  bool IsSpent() const { return tries_ >= kMaxTries || room_ <= 0; }

  bool Accept(const std::optional<Draft>& draft, Standing least = Standing::kDoubtful) try {
    if (!draft || IsSpent()) return false;
    ++tries_;
    const GraphCase test = {.file = std::make_shared<const ModelFile>("", WriteGraph(draft->graph)),
                            .stream = draft->stream,
                            .file_style = draft->graph.file_style};
    // A loop that has lost its counter never ends, so no more passes are allowed than before.
    const int64_t most =
        4 * std::ssize(original_.flat().main().nodes) + 4 * draft->NodeCount() + 64;
    auto trial = std::make_unique<Trial>(test, RunnerOf(target_), RunnerOf(target_), most);
    room_ -= OperatorsRunBy(*trial);
    if (trial->untouched.ending == Ending::kTimedOut) tries_ += kTriesOfHang;
    if (trial->untouched.ending != original_.untouched.ending) return false;
    trial->Judge(RunnerOf(target_), record_, &target_);
    if (trial->WrongOperator() || trial->standing < (IsWrong() ? Standing::kWrong : least) ||
        (trial->standing == Standing::kDoubtful && !(trial->difference > 0)))
      return false;
    best_ = std::move(trial);
    return true;
  } catch (const CannotUnfold&) {
    return false;
  }

  ValueSource Values() const {
    return [this](int subgraph, int tensor) {
      const auto& instances = best_->flat().last_instances;
      const auto found = instances.find({subgraph, tensor});
      return found == instances.end() ? std::vector<SharedArray>()
                                      : ValuesAt(*best_, found->second);
    };
  }

  // Over a few operators the bounds are tight, and a fault that needs no more shows in some
  // stretch.
  void TryStretches() {
    constexpr size_t kLength = 16, kMaxStretches = 128;
    const std::vector<NodePlace> places = Places();
    const size_t step = std::max(kLength / 2, places.size() / kMaxStretches);
    for (size_t first = 0; first + kLength / 2 < places.size() && !IsWrong() && !IsSpent();
         first += step) {
      std::vector<NodePlace> others = places;
      others.erase(others.begin() + first,
                   others.begin() + std::min(first + kLength, places.size()));
      Accept(WithoutNodes(Now(), others, Values()), Standing::kWrong);
    }
  }

  void DropFrames() {
    const int end = best_->frames_to_show, all = best_->flat().stream.frames;
    for (const int count : {1, 2, 4, end}) {
      if (count <= end && count < all &&
          Accept(Draft{Now().graph, Window(Now().stream, end - count, end)}))
        return;
    }
  }

  std::vector<NodePlace> Places() const {
    std::vector<NodePlace> places;
    for (const Subgraph& subgraph : best_->model.graph().subgraphs) {
      for (const Node& node : subgraph.nodes) places.push_back(node.place());
    }
    return places;
  }

  // Halves, then quarters and so on, each from the end: a later operator seldom causes a mistake.
  bool DropNodes() {
    bool dropped = false;
    std::vector<NodePlace> places = Places();
    for (size_t size = std::bit_floor(places.size()); size > 0; size /= 2) {
      for (size_t end = places.size(); end > 0 && !IsSpent();) {
        const size_t first = end - std::min(size, end);
        if (Accept(WithoutNodes(Now(), std::span(places).subspan(first, end - first), Values())))
          dropped = true, places = Places();
        end = std::min(first, places.size());
      }
    }
    return dropped;
  }

  // Stops at the first that works, since that renumbers the rest.
  bool DropDetail() {
    if (Accept(WithoutInitialization(Now(), Values()))) return true;
    for (const NodePlace& place : Places()) {
      const size_t operands =
          best_->model.graph().subgraphs[place.first].nodes[place.second].inputs.size();
      for (size_t operand = 0; operand < operands && !IsSpent(); ++operand) {
        if (Accept(WithoutLoopVariable(Now(), place, operand, Values())) ||
            Accept(WithShortcut(Now(), place, operand, Values())))
          return true;
      }
    }
    for (size_t output = best_->model.graph().main().outputs.size(); output-- > 0 && !IsSpent();) {
      if (Accept(WithoutOutput(Now(), output))) return true;
    }
    return false;
  }

  const Trial& original_;
  Target& target_;
  const TargetRecord& record_;
  int tries_ = 0;
  int64_t room_;
  std::unique_ptr<Trial> best_;
};

}  // namespace

Reduction Reduce(const Trial& trial, Target& target, const TargetRecord& record) {
  return Reducer(trial, target, record).Run();
}

}  // namespace lockstep
