#include "conformance/graph/trial.h"

#include <algorithm>
#include <set>

#include "conformance/graph/anchors.h"
#include "conformance/judge/compare.h"
#include "conformance/judge/solved_case.h"
#include "models/formats/npy.h"

namespace lockstep {
namespace {

struct Gap {
  double largest = 0;
  int first_frame = kAbsent;
};

Gap GapBetween(const FlatGraph& flat, const Run& run, const StreamValues& values) {
  Gap gap;
  for (int frame = std::ssize(run.frames) - 1; frame >= 0; --frame) {
    for (size_t position = 0; position < run.tensors.size(); ++position) {
      const int tensor = run.tensors[position];
      const SharedArray& other = values[frame][tensor];
      const double distance =
          other ? RealDistance(flat.main().tensors[tensor], *run.frames[frame][position], *other)
                : INFINITY;
      if (distance > 0) gap = {std::max(gap.largest, distance), frame};
    }
  }
  return gap;
}

// The run as it would be with those values.
Run WithValues(Run run, const StreamValues& values) {
  for (size_t frame = 0; frame < run.frames.size(); ++frame) {
    for (size_t position = 0; position < run.tensors.size(); ++position) {
      if (const SharedArray& value = values[frame][run.tensors[position]])
        run.frames[frame][position] = value;
    }
  }
  return run;
}

// Bounds know only the exact arithmetic. Where they rule out the tapped run too, though each of its
// operators is right or waived, they do not fit this model.
Followed FollowWithControl(const Trial& trial, const Run& run, const TargetRecord& record) {
  const bool is_tapped_right = trial.tapped.completed() && !trial.of_tapped.Unwaived();
  Followed followed =
      Follow(trial.flat(), run, record, is_tapped_right ? &trial.of_tapped.values : nullptr);
  if (!followed.Unwaived() || !is_tapped_right) return followed;
  if (Follow(trial.flat(), WithValues(run, trial.of_tapped.values), record).Unwaived()) {
    followed.mistakes.clear();
    followed.is_mostly_tight = false;
    followed.doubt = "its operators are not close enough to the exact results for bounds to hold";
  }
  return followed;
}

using Places = std::set<NodePlace>;

Places WrongPlaces(const Trial& trial) {
  Places places;
  for (const Mistake& mistake : trial.of_tapped.mistakes) {
    if (mistake.alone && IsFailure(mistake.verdict.status))
      places.insert(trial.flat().main().nodes[mistake.at.node].place());
  }
  return places;
}

// Returns the operators that are wrong in the tapped run, but right alone on the same values.
Places SortOutRightAlone(Trial& trial, Target& target, const TargetRecord& record) {
  Places places;
  for (Mistake& mistake : trial.of_tapped.mistakes) {
    if (!mistake.alone || !IsFailure(mistake.verdict.status) ||
        SolvedCase(*mistake.alone, record.profile.arithmetic).Run(record, target).status !=
            Status::kPass)
      continue;
    const Node& node = trial.flat().main().nodes[mistake.at.node];
    trial.of_tapped.findings[*places.insert(node.place()).first] = GraphFinding::kWrongInGraph;
    mistake.alone = nullptr;
  }
  return places;
}

// A compiler may hand a product out rounded, and yet add it to the next term unrounded.
void AllowFusions(Trial& trial, const Places& places, const TargetRecord& record) {
  if (places.empty()) return;
  const Subgraph& main = trial.flat().main();
  std::set<int> operands;
  for (const Node& node : main.nodes) {
    if (places.contains(node.place())) operands.insert(node.inputs.begin(), node.inputs.end());
  }
  Run fewer = {
      {.frames = StreamValues(trial.tapped.frames.size()), .delegation = trial.tapped.delegation}};
  for (size_t position = 0; position < trial.tapped.tensors.size(); ++position) {
    const int tensor = trial.tapped.tensors[position];
    if (operands.contains(tensor) && IsFloat(main.tensors[tensor].type)) continue;
    fewer.tensors.push_back(tensor);
    for (size_t frame = 0; frame < fewer.frames.size(); ++frame)
      fewer.frames[frame].push_back(trial.tapped.frames[frame][position]);
  }
  const Followed followed = Follow(trial.flat(), fewer, record);
  for (const auto& [place, finding] : followed.findings) {
    if (places.contains(place) && finding == GraphFinding::kRight)
      trial.of_tapped.findings[place] = finding;
  }
  std::erase_if(trial.of_tapped.mistakes, [&](const Mistake& mistake) {
    return mistake.at.node != kAbsent &&
           trial.of_tapped.findings[main.nodes[mistake.at.node].place()] == GraphFinding::kRight;
  });
}

}  // namespace

Trial::Trial(GraphCase test, const GraphRunner& runner, const GraphRunner& oracle,
             int64_t max_nodes)
    : model(std::move(test), oracle, max_nodes), untouched(model.RunUntouched(runner)) {}

void Trial::Judge(const GraphRunner& runner, const TargetRecord& record, Target* alone) {
  frames_to_show = flat().stream.frames;
  tapped = model.RunTapped(Taps::kAll, runner);
  if (tapped.completed()) of_tapped = Follow(flat(), tapped, record);
  AllowFusions(*this, alone ? SortOutRightAlone(*this, *alone, record) : WrongPlaces(*this),
               record);
  if (!untouched.completed()) {
    standing = Standing::kWrong;
    failure = std::make_shared<Failure>(Failure{KindOf(untouched.ending), untouched.message});
    return;
  }
  if (!of_tapped.keeps_path) {
    doubt = "a frame takes other loops or branches than the first does on the reference";
    return;
  }
  if (tapped.completed()) {
    const Gap found = GapBetween(flat(), untouched, of_tapped.values);
    difference = found.largest;
    if (found.first_frame != kAbsent) frames_to_show = found.first_frame + 1;
    if (found.largest == 0 && !of_tapped.Unwaived()) return void(standing = Standing::kRight);
  }
  // What a delegate says of its tensors holds for the flat graph alone.
  Run anchored = WithAnchors(flat(), untouched, of_tapped.values);
  anchored.delegation = tapped.delegation;
  const Followed whole = FollowWithControl(*this, anchored, record);
  if (const Mistake* mistake = whole.Unwaived(); mistake && whole.keeps_path) {
    standing = Standing::kWrong;
    failure = mistake->verdict.failure;
    frames_to_show = mistake->at.frame + 1;
    return;
  }
  doubt = !whole.unknown.empty() ? whole.unknown + " lies on the way, which Lockstep does not know"
          : whole.keeps_path     ? whole.doubt
                                 : "its path depends on values that it does not show";
  if (doubt.empty()) return void(standing = Standing::kRight);

  // If fewer taps leave the outputs as they are, the bounds start anew at each.
  Run joints = model.RunTapped(Taps::kJoints, runner);
  if (!joints.completed()) return;
  joints.delegation = tapped.delegation;
  const Followed parts = FollowWithControl(*this, joints, record);
  if (const Mistake* mistake = parts.Unwaived()) of_joints = mistake->verdict.failure;
  if (!of_joints && parts.is_mostly_tight && parts.keeps_path &&
      GapBetween(flat(), untouched, parts.values).largest == 0)
    standing = Standing::kRight;
}

GraphFinding Trial::FindingOf(const Node& node) const {
  const auto found = of_tapped.findings.find(node.place());
  return found == of_tapped.findings.end() ? GraphFinding::kUnknown : found->second;
}

const Mistake* Trial::WrongOperator() const {
  const auto found = std::ranges::find_if(of_tapped.mistakes, [](const Mistake& mistake) {
    return mistake.alone && IsFailure(mistake.verdict.status);
  });
  return found == of_tapped.mistakes.end() ? nullptr : &*found;
}

double RealDistance(const Tensor& tensor, const Array& a, const Array& b) {
  if (a.type != b.type || a.shape != b.shape) return INFINITY;
  if (a.bytes == b.bytes) return 0;
  if (a.type == kBool) return 1;
  double largest = 0;
  for (int64_t i = 0, count = a.size(); i < count; ++i) {
    const double distance = Distance(a, b, i);
    largest = std::isnan(distance) ? INFINITY : std::max(largest, distance);
  }
  return IsFloat(a.type) || tensor.scale() <= 0 ? largest : largest * tensor.scale();
}

}  // namespace lockstep
