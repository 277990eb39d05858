#include "conformance/graph/judge_graph.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/words.h"
#include "conformance/graph/drift.h"
#include "conformance/graph/limits.h"
#include "conformance/graph/operator_list.h"
#include "conformance/graph/reduce.h"
#include "conformance/graph/refusal.h"
#include "conformance/judge/evidence.h"
#include "conformance/judge/solved_case.h"
#include "conformance/judge/tally.h"

namespace lockstep {
namespace {

// On one line, and with no full stop.
std::string Gist(const std::string& message) {
  constexpr size_t kMaxLength = 300;
  std::string text = Join(Split(message, "\n"), "; ");
  if (text.size() > kMaxLength) text = text.substr(0, text.rfind(' ', kMaxLength)) + " …";
  return Printable(text.substr(0, text.find_last_not_of(". ") + 1));
}

std::string FirstLine(const Failure& failure) {
  return failure.message.substr(0, failure.message.find('\n'));
}

Verdict NotRun(const std::string& excuse, const GraphOutcome& outcome) {
  if (outcome.message == kNoGraphs || outcome.message == kNotExported)
    return {.status = Status::kUnsupported, .note = outcome.message};
  // The device was given this model, and may have died on it.
  if (outcome.message.starts_with(kNoOutputs))
    return {.status = Status::kInconclusive, .note = outcome.message};
  return {.status = Status::kUnsupported,
          .note = fmt::format("it cannot run the model, {} ({})", excuse, Gist(outcome.message))};
}

std::string OperatorsText(const Graph& graph) {
  std::vector<std::string> names;
  for (const Subgraph& subgraph : graph.subgraphs) {
    for (const Node& node : subgraph.nodes) names.push_back(node.name);
  }
  return fmt::format("{} operator{} ({})", names.size(), names.size() == 1 ? "" : "s",
                     Listed(names));
}

std::string Diagnosis(const Reduction& reduction) {
  const Trial& small = *reduction.trial;
  const std::vector<Node>& nodes = small.model.graph().main().nodes;
  const bool is_single = nodes.size() == 1 && small.model.graph().subgraphs.size() == 1;
  if (reduction.needs_outside_constant)
    return "it is wrong only in this file, which stores a constant behind the flatbuffer. With the "
           "constant inside, it is right.";
  if (is_single && !small.flat().OperatorAt(nodes[0]))
    return fmt::format("its {} is wrong, which Lockstep checks only within a model.",
                       nodes[0].name);
  if (is_single)
    return fmt::format(
        "it is wrong only in this file. Its {} is right once Lockstep has written it anew.",
        nodes[0].name);
  if (reduction.needs_taps)
    return "it is wrong only in a graph, once inner results are outputs too. The model's own "
           "outputs do not show it.";
  return "it is wrong only in its graph. No operator that Lockstep checks is wrong alone.";
}

class GraphJudge {
 public:
  GraphJudge(const GraphCase& test, const TargetRecord& record, Target& target,
             const GraphRunner& reference)
      : record_(record),
        target_(target),
        reference_(reference),
        trial_(test, RunnerOf(target), reference ? reference : RunnerOf(target)),
        flat_(trial_.flat()) {}

  Verdict Run() && {
    if (reference_ && !trial_.untouched.completed()) {
      if (const std::optional<Verdict> excused = Excuse()) return *excused;
    }
    trial_.Judge(RunnerOf(target_), record_, &target_);
    if (GraphCase first = trial_.model.test();
        !trial_.of_tapped.keeps_path && first.is_generated && first.stream.frames > 1) {
      first.stream = Window(first.stream, 0, 1);
      return GraphJudge(first, record_, target_, reference_).Run();
    }
    layers_ = FindLayers(flat_);
    Verdict verdict = Decide();
    if (verdict.status == Status::kUnsupported) return verdict;
    if (IsFailure(verdict.status)) record_.Waive(TraitsOf(trial_.model.test()), verdict);
    if (trial_.tapped.completed()) {
      account_.operators = ListOperators(trial_, layers_);
      account_.limits =
          ValuesAtLimits(flat_, layers_, trial_.of_tapped.values, record_.profile.arithmetic);
      if (reference_ && !verdict.failure && trial_.of_tapped.keeps_path) TellDrift();
    }
    account_.frames = flat_.stream.frames;
    verdict.graph = std::make_shared<const GraphAccount>(std::move(account_));
    return verdict;
  }

 private:
  // For an untouched run that did not complete.
  std::optional<Verdict> Excuse() const {
    if (const std::string excuse = ExcuseAtSight(trial_, record_); !excuse.empty())
      return NotRun(excuse, trial_.untouched);
    const GraphOutcome control = trial_.model.RunUntouched(reference_);
    if (control.completed()) return std::nullopt;
    if (control.was_tried) return NotRun("nor can LiteRT's reference", trial_.untouched);
    return Verdict{.status = Status::kInconclusive,
                   .note = fmt::format("it cannot run the model ({}), and LiteRT could not try: {}",
                                       Gist(trial_.untouched.message), Gist(control.message))};
  }

  Verdict Decide() {
    if (const Mistake* mistake = trial_.WrongOperator()) return Blame(*mistake);
    const bool is_wrong =
        trial_.standing == Standing::kWrong || trial_.of_tapped.Unwaived() || trial_.of_joints;
    if (is_wrong || (trial_.standing == Standing::kDoubtful && trial_.difference > 0)) {
      const Reduction reduction = Reduce(trial_, target_, record_);
      const bool is_shown = reduction.trial && reduction.trial->standing == Standing::kWrong;
      if (const std::string excuse =
              is_shown && reference_ ? ExcuseOfReduced(*reduction.trial) : "";
          !excuse.empty())
        return NotRun(excuse, trial_.untouched);
      if (is_shown) return WrongInGraph(reduction);
      if (trial_.standing == Standing::kWrong) return WrongInFile();
      if (const Mistake* mistake = trial_.of_tapped.Unwaived()) return WrongWithTaps(*mistake);
    }
    // A waiver covers its operator, and not what else the untouched file may get wrong.
    if (trial_.standing != Standing::kRight) return Doubtful();
    return trial_.of_tapped.mistakes.empty() ? Right() : Blame(trial_.of_tapped.mistakes[0]);
  }

  Verdict Blame(const Mistake& mistake) {
    account_.culprit = mistake.alone;
    return Prefixed(mistake.verdict, Label(flat_.main().nodes[mistake.at.node]));
  }

  // A file that does not run has shown nothing of its operators, so the last one left is tried.
  std::optional<Verdict> WrongAlone(const Trial& small) try {
    const std::vector<Node>& nodes = small.flat().main().nodes;
    if (nodes.size() != 1 || !small.flat().OperatorAt(nodes[0])) return std::nullopt;
    SolvedCase solved(CaseOf(small.flat(), {{{0, 0}}}, {small.flat().Start(0, nullptr)}),
                      record_.profile.arithmetic);
    Verdict verdict = solved.Run(record_, target_);
    if (!verdict.failure) return std::nullopt;
    Add(fmt::format("its {} is wrong, and alone too.", nodes[0].name));
    account_.culprit = std::make_shared<const Case>(solved.test());
    return verdict;
  } catch (const Stopped&) {
    throw;
  } catch (const InputError&) {
    return std::nullopt;
  }

  Verdict WrongInGraph(const Reduction& reduction) {
    const Trial& small = *reduction.trial;
    if (const std::optional<Verdict> alone = WrongAlone(small)) return *alone;
    const std::string size = OperatorsText(small.model.graph());
    Add(Diagnosis(reduction));
    Add(fmt::format("A graph of {} still shows it: {}.", size, Gist(FirstLine(*small.failure))));
    account_.reduced = std::make_shared<const GraphCase>(small.model.test());
    Failure failure = trial_.failure ? *trial_.failure : *small.failure;
    if (!trial_.failure) failure.message = fmt::format("cut down to {}: {}", size, failure.message);
    return FailedVerdict(std::move(failure));
  }

  Verdict WrongInFile() {
    Add(trial_.tapped.completed() ? "the untouched file is wrong, though each checked operator is "
                                    "right when it is tapped."
                                  : "the untouched file is wrong.");
    Add(fmt::format("Only this file shows it, and none that Lockstep could write and try: {}.",
                    Gist(FirstLine(*trial_.failure))));
    account_.reduced = std::make_shared<const GraphCase>(trial_.model.test());
    return FailedVerdict(*trial_.failure);
  }

  Verdict WrongWithTaps(const Mistake& mistake) {
    Add(fmt::format("it is wrong in the tapped graph, and no smaller one could be tried: {}.",
                    Gist(mistake.verdict.failure->message)));
    return Blame(mistake);
  }

  Verdict Right() {
    const auto is_evidence = [&](const Node& node) {
      return trial_.FindingOf(node) == GraphFinding::kRight && !FellBack(trial_.tapped, node);
    };
    if (const std::string gap = GapInLayers(trial_, layers_); !gap.empty())
      return {.status = Status::kInconclusive, .note = gap};
    if (!trial_.difference) {
      Add(
          fmt::format("The tapped graph does not run ({}), but the untouched file's outputs lie "
                      "within their bounds.",
                      Gist(trial_.tapped.message)));
    } else if (std::ranges::none_of(flat_.main().nodes, is_evidence)) {
      return {.status = Status::kUnsupported,
              .note = "it ran no operator that Lockstep could judge"};
    } else if (*trial_.difference == 0) {
      Add("The untouched file gives the same outputs as the tapped graph.");
    } else {
      Add(
          fmt::format("The untouched file's outputs differ from the tapped graph's by up to "
                      "{:.2g}, as a right fusion's may.",
                      *trial_.difference));
    }
    return {};
  }

  Verdict Doubtful() {
    const std::string note =
        !trial_.tapped.completed() ? fmt::format("the tapped graph does not run ({}), and {}",
                                                 Gist(trial_.tapped.message), trial_.doubt)
        : trial_.difference
            ? fmt::format("they differ from the tapped graph's by up to {:.2g}, and {}",
                          *trial_.difference, trial_.doubt)
            : trial_.doubt;
    Add(fmt::format("The untouched file's outputs are not known to be right: {}.", note));
    return {.status = Status::kInconclusive,
            .note = "its outputs are not known to be right: " + note};
  }

  void TellDrift() {
    const lockstep::Run run = trial_.model.RunTapped(Taps::kAll, reference_);
    if (!run.completed())
      return Add(fmt::format("LiteRT's reference kernels give nothing to compare with: {}.",
                             Gist(run.message)));
    DescribeDrift(trial_, layers_, ValuesIn(flat_, run), record_.profile, account_);
  }

  void Add(std::string line) { account_.lines.push_back(std::move(line)); }

  const TargetRecord& record_;
  Target& target_;
  const GraphRunner& reference_;
  Trial trial_;
  const FlatGraph& flat_;
  Layers layers_;
  GraphAccount account_;
};

}  // namespace

Traits TraitsOf(const GraphCase& test) {
  if (!test.recipe.empty()) return TraitsOf(ParseRecipe(test.recipe));
  Traits traits(kGraphTrait);
  if (test.is_generated) traits.Add("inputs=generated");
  return traits;
}

Traits TraitsOfGraph(const CaseSource& source) {
  return source.from_recipe ? TraitsOf(ParseRecipe(source.name)) : TraitsOf(source.graph());
}

Verdict JudgeGraph(const GraphCase& test, const TargetRecord& record, Target& target,
                   const GraphRunner& reference) try {
  if (!record.TakesGraphs()) return {.status = Status::kUnsupported, .note = kNoGraphs};
  target.Restart();  // so that a failure owes nothing to an earlier case
  return GraphJudge(test, record, target, reference).Run();
} catch (const CannotUnfold& error) {
  const GraphOutcome outcome = target.RunGraph(UntouchedJob(test));
  if (!outcome.completed()) return NotRun("which cannot be tapped either", outcome);
  return {.status = Status::kInconclusive,
          .note = fmt::format("it cannot be tapped: {}", error.what())};
}

}  // namespace lockstep
