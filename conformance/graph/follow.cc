#include "conformance/graph/follow.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "conformance/graph/carried_bounds.h"
#include "conformance/judge/compare.h"
#include "conformance/judge/solved_case.h"
#include "models/formats/npy.h"
#include "models/graph/exact_nodes.h"

namespace lockstep {
namespace {

// The results of DEQUANTIZE on constants, which are the same in each frame.
std::map<int, SharedArray> WidenedConstants(const FlatGraph& flat) {
  std::map<int, SharedArray> values;
  std::map<NodePlace, SharedArray> by_place;
  const StreamValues start = {flat.Start(0, nullptr)};
  for (int position = 0; position < std::ssize(flat.main().nodes); ++position) {
    const Node& node = flat.main().nodes[position];
    if (!WidensConstant(flat, node)) continue;
    SharedArray& value = by_place[node.place()];
    if (!value)
      value = Shared(Expect(CaseOf(flat, {{{0, position}}}, start), {}).calls[0].outputs[0]);
    values[node.outputs[0]] = value;
  }
  return values;
}

// LiteRT's own kernels round as one of its builds does, and not as the delegate.
bool IsHostArithmetic(const Failure& failure, const Model& model) {
  if (IsNumeric(failure.kind) && !IsFloat(model.Output()->type) && failure.max_error <= 1)
    return true;
  return std::ranges::any_of(failure.passing_profiles, [](const std::string& name) {
    return name.starts_with("litert") || name.starts_with("tflite") || name.starts_with("xnnpack");
  });
}

class Follower {
 public:
  Follower(const FlatGraph& flat, const Run& run, const TargetRecord& record,
           const StreamValues* vouched)
      : flat_(flat),
        nodes_(flat.main().nodes),
        run_(run),
        record_(record),
        vouched_(vouched),
        carried_(flat, record.profile),
        widened_(WidenedConstants(flat)),
        readers_(Readers(flat.main())),
        shown_(flat.main().tensors.size()),
        bounds_(shown_.size()) {
    for (int position = 0; position < std::ssize(run.tensors); ++position)
      shown_[run.tensors[position]].push_back(position);
    for (const Feed& feed : flat.stream.feeds) carried_on_.insert(feed.carried_from);
    for (const Node& node : nodes_) passes_[node.place()] += flat.stream.frames;
  }

  Followed Run() && {
    for (frame_ = 0; frame_ < flat_.stream.frames; ++frame_) FollowFrame();
    for (const auto& [place, executions] : by_themselves_) JudgeByItself(executions);
    for (const auto& [place, surplus] : weak_surplus_) result_.is_mostly_tight &= surplus <= 0;
    std::ranges::sort(result_.mistakes, {}, &Mistake::at);
    return std::move(result_);
  }

 private:
  FrameValues& values() { return result_.values.back(); }
  const SharedArray& Shown(int frame, int tensor) const {
    return run_.frames[frame][shown_[tensor][0]];
  }

  void FollowFrame() {
    result_.values.push_back(flat_.Start(frame_, frame_ > 0 ? &values() : nullptr));
    const std::vector<SharedBounds> before =
        std::exchange(bounds_, std::vector<SharedBounds>(shown_.size()));
    node_ = kAbsent;
    for (const Feed& feed : flat_.stream.feeds) {
      if (flat_.stream.Carries(feed, frame_)) bounds_[feed.tensor] = before[feed.carried_from];
      Observe(feed.tensor);
    }
    for (node_ = 0; node_ < std::ssize(nodes_); ++node_) {
      FollowNode(nodes_[node_]);
      for (const int input : nodes_[node_].inputs) {
        if (input != kAbsent && readers_[input].back() == node_ && !carried_on_.contains(input))
          bounds_[input] = nullptr;
      }
    }
    result_.keeps_path &= flat_.KeepsPath(values());
  }

  void FollowNode(const Node& node) {
    const bool is_shown =
        std::ranges::none_of(node.outputs, [&](int output) { return shown_[output].empty(); });
    const FileOperator* const op = flat_.OperatorAt(node);
    if (op && is_shown && HasOperands(flat_, node, values())) {
      by_themselves_[node.place()].push_back({frame_, node_});
      for (const int output : node.outputs) {
        values()[output] = Shown(frame_, output);
        if (shown_[output].size() > 1) Observe(output);
      }
      return;
    }
    std::vector<NodeInput> operands = OperandsOf(node, values());
    if (node.name == "SHAPE" && !operands.empty() && node.inputs[0] != kAbsent &&
        bounds_[node.inputs[0]])
      operands[0].shape = bounds_[node.inputs[0]]->shape;
    std::vector<SharedArray> exact = Compute(node, flat_.main(), operands);
    if (WidensConstant(flat_, node)) exact = {widened_.at(node.outputs[0])};
    std::vector<SharedBounds> bounds;
    if (exact.empty()) bounds = carried_.Through(node, values(), bounds_);
    for (size_t position = 0; position < node.outputs.size(); ++position) {
      const int output = node.outputs[position];
      values()[output] = exact.empty() ? nullptr : exact[position];
      bounds_[output] = bounds.empty() ? nullptr : bounds[position];
      Observe(output);
    }
  }

  // From here on, the target's own value counts.
  void Observe(int tensor) {
    for (const int position : shown_[tensor]) {
      const SharedArray& got = run_.frames[frame_][position];
      if (const SharedArray right = vouched_ ? (*vouched_)[frame_][tensor] : nullptr;
          right && *right == *got && !values()[tensor]) {
        Note(node_, GraphFinding::kRight);
      } else if (values()[tensor]) {
        Compare(tensor, *got, *values()[tensor]);
      } else if (bounds_[tensor]) {
        Compare(tensor, *got, *bounds_[tensor]);
      } else if (node_ != kAbsent && !flat_.OperatorAt(nodes_[node_]) &&
                 !IsExact(nodes_[node_], flat_.main())) {
        Note(node_, GraphFinding::kUnknown);
        if (result_.unknown.empty()) result_.unknown = Label(nodes_[node_]);
      } else {
        Doubt(node_, fmt::format("no bound can be carried as far as {}", NameOf(tensor)));
      }
      values()[tensor] = got;
    }
  }

  // A move is exact, but a target with narrow floats may round what it is given.
  void Compare(int tensor, const Array& got, const Array& right) {
    const FloatFormat format = record_.profile.arithmetic.value_format;
    if (got != right) {
      if (!HasLayout(tensor, got, right.type, right.shape)) return;
      for (int64_t i = 0, count = got.size(); i < count; ++i) {
        const double value = ElementOf(got, i), wanted = ElementOf(right, i);
        const bool is_flushed = value == 0 && record_.profile.flush_subnormals &&
                                std::fabs(wanted) < LimitsOf(format).min_normal;
        if (got.type == kBool ? value == wanted : Distance(got, right, i) == 0) continue;
        if (IsFloat(got.type) && (is_flushed || value == RoundTo(format, wanted))) continue;
        return WrongElement(tensor, i, value, Interval::Exactly(wanted));
      }
    }
    Note(node_, GraphFinding::kMoved);
  }

  void Compare(int tensor, const Array& got, const Bounded& bounded) {
    if (!HasLayout(tensor, got, bounded.type, bounded.shape)) return;
    int64_t weak = 0;
    for (int64_t i = 0, count = got.size(); i < count; ++i) {
      const Interval bound = AsStored(got.type, carried_.Close(bounded, i));
      weak += carried_.IsWeak(got.type, bound);
      if (std::isfinite(bound.radius()) && !bound.Holds(ElementOf(got, i)))
        return WrongElement(tensor, i, ElementOf(got, i), bound);
    }
    weak_surplus_[node_ == kAbsent ? NodePlace(kAbsent, tensor) : nodes_[node_].place()] +=
        2 * weak - got.size();
    if (2 * weak <= got.size()) return Note(node_, GraphFinding::kRight);
    if (result_.doubt.empty())
      result_.doubt = fmt::format("the bounds on {} are too wide to say much", NameOf(tensor));
    Note(node_, GraphFinding::kNotJudged);
  }

  std::string NameOf(int tensor) const {
    const std::string name = Printable(flat_.main().tensors[tensor].name);
    return node_ == kAbsent ? fmt::format("'{}'", name) : "the result of " + Label(nodes_[node_]);
  }

  bool HasLayout(int tensor, const Array& got, Type type, const Shape& shape) {
    if (got.type == type && got.shape == shape) return true;
    Wrong(tensor, {FailureKind::kShape,
                   fmt::format("got {}{}, expected {}{}", TypeName(got.type), ShapeText(got.shape),
                               TypeName(type), ShapeText(shape))});
    return false;
  }

  void WrongElement(int tensor, int64_t element, double value, Interval bound) {
    const double error = std::isfinite(value) ? bound.DistanceTo(value) : INFINITY;
    Wrong(tensor, {.message = fmt::format("element {}: got {:.9g}, allowed {}", element, value,
                                          AllowedText(bound)),
                   .element = element,
                   .wrong_elements = 1,
                   .max_error = error});
  }

  void Wrong(int tensor, Failure failure) {
    if (!blamed_.insert(node_ == kAbsent ? std::pair(kAbsent, tensor) : nodes_[node_].place())
             .second)
      return;
    failure.message = fmt::format("frame {}, {}, {}", frame_, NameOf(tensor), failure.message);
    failure.call = frame_;
    result_.mistakes.push_back({{frame_, node_}, FailedVerdict(std::move(failure))});
    Note(node_, GraphFinding::kWrongInGraph);
  }

  void Doubt(int node, const std::string& reason) {
    if (result_.doubt.empty()) result_.doubt = reason;
    result_.is_mostly_tight = false;
    Note(node, GraphFinding::kNotJudged);
  }

  // Once an operator is not right, it stays so.
  void Note(int node, GraphFinding finding) {
    if (node == kAbsent) return;
    GraphFinding& noted = result_.findings.try_emplace(nodes_[node].place(), finding).first->second;
    if (noted == GraphFinding::kRight || noted == GraphFinding::kMoved ||
        finding == GraphFinding::kWrongInGraph)
      noted = finding;
  }

  // Whether only this operator touches its state, so that its calls tell what that is.
  bool OwnsState(const Node& node) const {
    const auto is_own = [&](int reader) { return nodes_[reader].place() == node.place(); };
    return std::ranges::all_of(node.inputs, [&](int input) {
      return input == kAbsent || !flat_.main().tensors[input].is_variable ||
             result_.values[0][input] || std::ranges::all_of(readers_[input], is_own);
    });
  }

  void JudgeByItself(const Executions& executions) try {
    const Node& node = nodes_[executions[0].node];
    if (HasState(flat_.OperatorAt(node)->model.op) &&
        (std::ssize(executions) < passes_[node.place()] || !OwnsState(node)))
      throw InputError("its state is not known");
    SolvedCase solved(CaseOf(flat_, executions, result_.values), record_.profile.arithmetic);
    const bool fell_back = FellBack(run_, node);
    if (!fell_back && !record_.Takes(solved.traits()))
      throw InputError("it is outside the target's scope");
    Outcome outcome;
    for (const auto [frame, pass] : executions) {
      CallResult& call = outcome.calls.emplace_back();
      for (const int output : nodes_[pass].outputs) call.outputs.push_back(*Shown(frame, output));
      call.states.resize(StateNames(solved.test().model.op).size());
    }
    Verdict verdict = solved.Assess(record_, outcome);
    if (verdict.status == Status::kPass ||
        (fell_back && verdict.failure && IsHostArithmetic(*verdict.failure, solved.test().model)))
      return Note(executions[0].node, GraphFinding::kRight);
    if (!verdict.failure) throw InputError(verdict.note);
    const Execution at = executions[std::max(verdict.failure->call, 0)];
    Note(at.node, verdict.status == Status::kWaived ? GraphFinding::kWaived : GraphFinding::kWrong);
    result_.mistakes.push_back(
        {at, std::move(verdict), std::make_shared<const Case>(solved.test())});
  } catch (const InputError& error) {
    Doubt(executions[0].node,
          fmt::format("{} is not judged: {}", Label(nodes_[executions[0].node]), error.what()));
  }

  const FlatGraph& flat_;
  const std::vector<Node>& nodes_;
  const lockstep::Run& run_;
  const TargetRecord& record_;
  const StreamValues* const vouched_;
  CarriedBounds carried_;
  const std::map<int, SharedArray> widened_;
  const std::vector<std::vector<int>> readers_;
  std::vector<std::vector<int>> shown_;  // by tensor: its places among the run's values
  std::vector<SharedBounds> bounds_;     // by tensor, in this frame
  std::set<int> carried_on_;
  std::map<NodePlace, int64_t> passes_;  // over all frames
  std::map<NodePlace, Executions> by_themselves_;
  std::map<NodePlace, int64_t> weak_surplus_;  // its weak bounds less its tight ones
  std::set<NodePlace> blamed_;
  int frame_ = 0, node_ = kAbsent;
  Followed result_;
};

}  // namespace

const Mistake* Followed::Unwaived() const {
  const auto found = std::ranges::find_if(
      mistakes, [](const Mistake& one) { return IsFailure(one.verdict.status); });
  return found == mistakes.end() ? nullptr : &*found;
}

Followed Follow(const FlatGraph& flat, const Run& run, const TargetRecord& record,
                const StreamValues* vouched) {
  return Follower(flat, run, record, vouched).Run();
}

StreamValues ValuesIn(const FlatGraph& flat, const Run& run) {
  const std::map<int, SharedArray> widened = WidenedConstants(flat);
  StreamValues frames;
  for (const std::vector<SharedArray>& shown : run.frames) {
    FrameValues frame =
        flat.Start(static_cast<int>(frames.size()), frames.empty() ? nullptr : &frames.back());
    for (const auto& [tensor, value] : widened) frame[tensor] = value;
    for (size_t position = 0; position < shown.size(); ++position)
      frame[run.tensors[position]] = shown[position];
    frames.push_back(std::move(frame));
  }
  return frames;
}

Verdict Prefixed(Verdict verdict, const std::string& prefix) {
  Failure failure = *verdict.failure;
  failure.message.insert(0, prefix + ": ");
  verdict.failure = std::make_shared<Failure>(std::move(failure));
  return verdict;
}

bool FellBack(const Run& tapped, const Node& node) {
  const auto is_delegated = [&](int output) { return tapped.delegation->tensors.contains(output); };
  return tapped.delegation && std::ranges::none_of(node.outputs, is_delegated);
}

}  // namespace lockstep
