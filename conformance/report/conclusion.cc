#include "conformance/report/conclusion.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "base/words.h"
#include "conformance/judge/evidence.h"
#include "conformance/judge/uptake.h"
#include "conformance/report/answer.h"
#include "conformance/report/seeming_scope.h"
#include "models/ops/case_source.h"
#include "reference/kernels.h"

namespace lockstep {
namespace {

// PATH#SUBGRAPH.POSITION for a model's case, whether the model was checked whole or not.
std::string_view OperatorNamedIn(std::string_view name) {
  name = name.substr(0, name.find(":model-input="));
  const size_t mark = name.rfind('#');
  if (mark == name.npos || name.find('/', mark) != name.npos) return {};
  return OperatorInName(name, name.substr(0, mark));
}

std::string_view PathOf(std::string_view op) { return op.substr(0, op.rfind('#')); }

// A device's scope leaves out what is too large, which would hide that cause.
std::string Excuse(const TargetInfo& target, const Verdict& verdict, const Traits& traits) {
  const std::optional<int64_t> most = target.capabilities().max_footprint;
  if ((most && traits.Number("footprint") > most) || verdict.note.starts_with(kTooLarge))
    return fmt::format("{}, which `firmware --arena` sets", kTooLarge);
  return verdict.note.empty() ? "it declined" : verdict.note;
}

bool AsksForLayers(const Selection& filter) {
  return std::ranges::any_of(
      kOperators, [&](const OperatorRow& op) { return HasState(op.op) && filter.Admits(op.name); });
}

struct OperatorResults {
  Counts counts;
  bool is_recurrent = false;
  std::string excuse;  // why the target did not run one of its cases itself
};

// One target's results, by the parts that each need evidence of their own.
struct Parts {
  Parts(const Report& report, size_t target) {
    const bool asks_for_layers = AsksForLayers(Selection(report.filter));
    // There a lowered layer was judged as it runs, though a delegate may leave a little of it.
    std::set<std::string_view> right_as_wholes;
    for (const CaseResults& results : report.cases) {
      if (results.is_whole_model() && results.verdicts[target].status == Status::kPass)
        right_as_wholes.insert(PathOf(OperatorNamedIn(results.name)));
    }
    for (const CaseResults& results : report.cases) {
      const Verdict& verdict = results.verdicts[target];
      all.Add(verdict, results.traits);
      if (const auto graph = GraphModeIn(results.traits);
          graph && verdict.note != kOutsideScope && verdict.note != kNoGraphs)
        modes[*graph].Add(verdict, results.traits);
      if (MetSituations(verdict, results.traits) || verdict.status == Status::kPass)
        paths.insert(verdict.paths.begin(), verdict.paths.end());
      if (!results.mode) continue;
      if (report.targets[target].Takes(results.traits))
        modes[*results.mode].Add(verdict, results.traits);
      if (!results.followed) uptakes[*results.mode].Add(verdict, results.traits);
      if (const OperatorInfo& op = Info(OpOf(*results.mode)); !report.targets[target].Knows(op))
        unnamed = op.name;
      std::string_view op = OperatorNamedIn(results.name);
      for (const std::string& path : report.paths) {
        if (OperatorInName(results.name, path).empty()) continue;
        op = OperatorInName(results.name, path);
        has_whole_model = true;
      }
      if (op.empty()) continue;
      OperatorResults& part = operators[fmt::format("{} ({})", op, ModeName(*results.mode))];
      part.counts.Add(verdict, results.traits);
      part.is_recurrent =
          HasState(OpOf(*results.mode)) || (asks_for_layers && results.traits.Has(kLoweredTrait) &&
                                            !right_as_wholes.contains(PathOf(op)));
      if (verdict.status == Status::kUnsupported || verdict.note.starts_with(kFellBack))
        part.excuse = Excuse(report.targets[target].info, verdict, results.traits);
    }
  }

  Counts all;
  std::map<int, Counts> modes;  // the cases in scope, by ModeNumber
  std::map<Mode, Uptake> uptakes;
  std::map<std::string, OperatorResults> operators;
  std::set<std::string_view> paths;  // the labels of the cases that were judged
  bool has_whole_model = false;
  std::string_view unnamed;  // an operator that the scope would have to name
};

bool AllDeclined(const Counts& counts) { return counts[Status::kUnsupported] == counts.total(); }

constexpr char kAskForLess[] =
    "To check only the ADDs, give --filter add; for one operator, give --case";

class Concluder {
 public:
  explicit Concluder(const Report& report) : report_(report) {}

  Conclusion Run() && {
    if (!report_.unfinished.empty()) {
      Unproven(report_.unfinished);
      Caveat("PARTIAL: the run did not finish: " + report_.unfinished);
    }
    if (Any([](Status status) { return status == Status::kInvalid; }))
      Unproven("an operator or a case is invalid");
    if (report_.stopped_early) Unproven("--fail-fast stopped the run before its end");
    if (!report_.unproven.empty()) Unproven(report_.unproven);
    for (const std::string& line : report_.left_out) Caveat("NOT CHECKED: " + line);
    for (const ModelCoverage& model : report_.models) {
      for (const std::string& line : CoverageLines(model)) Caveat(line);
    }
    if (!report_.campaign) RequireEvidence();

    const bool failed = report_.baseline ? !report_.baseline->worse.empty() : Any(IsFailure);
    result_.answer = AnswerLines(report_);
    result_.exit_code = failed ? 1 : result_.unproven.empty() ? 0 : 2;
    return std::move(result_);
  }

 private:
  bool Any(bool (*has)(Status)) const {
    return std::ranges::any_of(report_.cases, [&](const CaseResults& results) {
      return std::ranges::any_of(results.verdicts, has, &Verdict::status);
    });
  }

  void Unproven(const std::string& reason) {
    if (result_.unproven.empty()) result_.unproven = reason;
  }
  void Caveat(const std::string& line) {
    result_.caveats.push_back(Printable(Join(Split(line, "\n"), " ")));
  }

  void RequireEvidence() {
    if (report_.listed_cases == 0 && ReachedIn(report_))
      Unproven("nothing to check: this input reaches no operator that Lockstep checks");
    if (report_.listed_cases == 0)
      Unproven("nothing to check: there is no operator that Lockstep checks");
    for (const ModelCoverage& model : report_.models) RequireLayersListed(model);
    RequireLoweredLayersSelected();
    // An empty shard is in order, if the run as a whole has cases.
    if (report_.cases.empty() && report_.shard.count == 1) Unproven(kNothingSelected);
    for (size_t target = 0; target < report_.targets.size() && !report_.cases.empty(); ++target)
      Weigh(target);
  }

  void RequireLayersListed(const ModelCoverage& model) {
    if (std::ranges::none_of(model.unchecked, &Unchecked::recurrent) ||
        !AsksForLayers(Selection(report_.filter)))
      return;
    Unproven(fmt::format("{} has a recurrent layer that was not checked: {}. {}", model.path,
                         model.among, kAskForLess));
  }

  // Whoever gives `--filter 'add; lstm'` expects the LSTM to be checked, in whatever form it is.
  void RequireLoweredLayersSelected() {
    const Selection filter(report_.filter);
    const auto is_named = [&](const OperatorRow& op) {
      return HasState(op.op) && filter.Names(op.name);
    };
    const auto is_lowered = [](const CaseResults& one) { return one.traits.Has(kLoweredTrait); };
    if (filter.Admits(RowOf(Op::kFc).name) || std::ranges::none_of(kOperators, is_named) ||
        std::ranges::none_of(report_.cases, is_lowered))
      return;
    Unproven(
        fmt::format("the filter names fused layers, and leaves out most of one that is lowered. {}",
                    kAskForLess));
  }

  void RequireLayersJudged(const std::string& target, const Parts& parts) {
    for (const auto& [op, part] : parts.operators) {
      if (!part.is_recurrent || part.counts.evidence > 0 || part.excuse.empty()) continue;
      Unproven(fmt::format("{} was not judged on the recurrent layer of {}: {}. {}", target, op,
                           part.excuse, kAskForLess));
    }
  }

  void WeighGraphs(size_t target) {
    const std::string& name = report_.targets[target].info.name;
    for (const CaseResults& results : report_.cases) {
      const Verdict& verdict = results.verdicts[target];
      if (!results.is_whole_model() || verdict.note == kNoGraphs || verdict.note == kNotRun)
        continue;
      const std::string_view op = OperatorNamedIn(results.name),
                             model = op.empty() ? results.name : PathOf(op);
      if (verdict.status == Status::kUnsupported)
        Caveat(fmt::format("NOT CHECKED: {} as a whole on {}: {}", model, name, verdict.note));
      if (verdict.status == Status::kInconclusive) {
        Unproven(
            fmt::format("{} was not judged on {} as a whole: {}. To check only the operators, give "
                        "--filter '!graph'",
                        name, model, verdict.note));
      }
    }
  }

  void RequireUptake(size_t target, const Parts& parts) {
    const TargetInfo& info = report_.targets[target].info;
    if (info.scope || (report_.suite.empty() && !report_.exported)) return;
    for (const auto& [mode, uptake] : parts.uptakes) {
      if (!uptake.IsPoor(/*least=*/8)) continue;
      return Unproven(fmt::format("{}. Its scope seems to be '{}'; declare that",
                                  uptake.Complaint(info.name, ModeName(mode)),
                                  SeemingScope(report_, target)));
    }
  }

  void Weigh(size_t index) {
    const TargetRecord& target = report_.targets[index];
    const Parts parts(report_, index);
    const std::string& name = target.info.name;
    if (parts.all.not_run > 0 && report_.unfinished.empty()) {
      const std::string line =
          fmt::format("{}; {} were not run", GaveUpOn(name), parts.all.not_run);
      Unproven(line);
      Caveat("PARTIAL: " + line);
    }

    if (const std::string line = OutOfSuiteLine(report_.suite, target);
        !line.empty() && report_.filter.empty())
      Caveat(line);
    if (parts.modes.empty() && !parts.unnamed.empty()) {
      Caveat(fmt::format("note: {} gets {} only if its scope names it", name, parts.unnamed));
    }

    if (const auto hybrid = parts.modes.find(LOCKSTEP_FC_HYBRID_SYM);
        hybrid != parts.modes.end() && hybrid->second.evidence > 0 &&
        reference::DenseModeUnder(target.profile.arithmetic, LOCKSTEP_FC_HYBRID_SYM) !=
            hybrid->first) {
      Caveat(
          fmt::format("note: {} quantizes the input of a hybrid FULLY_CONNECTED asymmetrically, "
                      "against the file's option. That is its arithmetic, by the profile {}",
                      name, target.profile.name));
    }
    // Cases that were asked for by name pass on their own terms, though their outputs be empty.
    const bool named = report_.suite.empty() && !report_.exported && !parts.has_whole_model;
    const int64_t passes = parts.all[Status::kPass];
    const bool own_terms =
        named && passes > 0 && passes + parts.all[Status::kRefused] == parts.all.total();
    if (own_terms) return;
    RequireLayersJudged(name, parts);
    WeighGraphs(index);
    if (parts.all.evidence == 0) {
      Unproven(fmt::format("nothing was checked: {} passed no valid case{}", name,
                           passes > 0 ? " that has output values"
                           : target.info.capabilities().delegate && parts.all.failures() == 0 &&
                                   parts.all[Status::kInconclusive] == 0
                               ? ", since the delegate took none"
                               : ""));
    }
    RequireUptake(index, parts);

    std::vector<std::string> declined, operators, modes;
    for (const auto& [op, part] : parts.operators) {
      const Counts& counts = part.counts;
      // Without a baseline, a failure says all that there is to say.
      const bool fails = counts.failures() > 0 && !report_.baseline;
      if (counts.evidence == 0 && counts.not_run == 0 && !fails)
        (AllDeclined(counts) ? declined : operators).push_back(op);
    }
    if (!declined.empty())
      Caveat(fmt::format("NOT CHECKED: {} declined {}", name, Listed(declined)));
    // Only a whole suite is sure to give each mode a fair chance.
    const bool whole = !report_.suite.empty() && report_.filter.empty() &&
                       report_.shard.count == 1 && !report_.stopped_early && parts.all.not_run == 0;
    for (const auto& [mode, counts] : parts.modes) {
      if (whole && counts.evidence == 0 && (target.scope || !AllDeclined(counts)))
        modes.push_back(NameOfMode(mode));
    }
    if (whole) RequireDeclaredPaths(target.info, parts);
    Lacks(name, operators, /*required=*/true);
    Lacks(name, modes, /*required=*/target.scope.has_value());
  }

  void RequireDeclaredPaths(const TargetInfo& target, const Parts& parts) {
    std::vector<std::string> missed;
    for (const std::string& label : target.capabilities().paths) {
      if (!parts.paths.contains(label)) missed.push_back(fmt::format("the path \"{}\"", label));
    }
    Lacks(target.name, missed, /*required=*/true);
  }

  void Lacks(const std::string& target, const std::vector<std::string>& parts, bool required) {
    if (parts.empty()) return;
    const std::string line =
        fmt::format("{} has no pass that judged output values in {}", target, Listed(parts));
    Caveat("NO EVIDENCE: " + line);
    if (required) Unproven(line);
  }

  const Report& report_;
  Conclusion result_;
};

}  // namespace

std::string OutOfSuiteLine(std::string_view suite, const TargetRecord& target) {
  std::vector<std::string> names;
  for (const OperatorRow& op : kOperators) {
    for (int version = 1; version < op.since && target.Knows(op); ++version) {
      if (suite.ends_with(fmt::format("@{}", version))) names.emplace_back(op.name);
    }
  }
  if (names.empty()) return "";
  return fmt::format("NOT CHECKED: {} on {}, since {} has no such cases", Join(names, ", "),
                     target.info.name, suite);
}

Conclusion Conclude(const Report& report) { return Concluder(report).Run(); }

}  // namespace lockstep
