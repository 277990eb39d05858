// `explain`: the values inside a failing step, and the known bugs and profiles that fit.
#include <fmt/core.h>

#include "base/error.h"
#include "faults/explain/explanation.h"
#include "faults/explain/planted_suspects.h"
#include "tools/cli/case_flags.h"
#include "tools/cli/debugger.h"
#include "tools/cli/delivery.h"
#include "tools/cli/target_flags.h"

namespace lockstep {
namespace {

class ExplainCommand : public Command {
 public:
  std::vector<Flag> Flags() override {
    std::vector<Flag> flags = targets_.With(
        {{"--case", &case_, "CASE", "A recipe, a model's case or a finding's folder",
          /*required=*/true},
         OutputFlag("--json", &json_, "Also write it as JSON"),
         {"--gdb", &gdb_, "", "Then open gdb on the worker, with the case ready to run"}});
    std::erase_if(flags, [](const Flag& flag) { return flag.name == "--jobs"; });
    return flags;
  }

  int Run(const Environment& environment) override {
    Captures captures(environment.share, targets_.timeout);
    const std::vector<CaseSource> sources = CaseFlags{.cases = {case_}}.Sources(captures);
    if (sources.size() != 1) {
      throw InputError(
          fmt::format("{} holds {} cases, and explain takes one: `check` names those that fail",
                      case_, sources.size()));
    }
    if (!sources[0].problem.empty()) throw InputError(sources[0].name + ": " + sources[0].problem);
    TargetPool pool = targets_.OpenOne(environment, "explain");
    faults::PlantedSuspects suspects(environment.share, /*jobs=*/1);
    Target& target = pool.Get(0, 0);
    const Case test = sources[0].Make();
    Follow(pool.records()[0].profile, target);
    const std::optional<Rehearsal> rehearsal = gdb_ ? target.Rehearse(test) : std::nullopt;
    if (gdb_ && !rehearsal)
      throw InputError(
          "--gdb needs a target that runs natively: not under qemu, on a device or through exec:");
    if (gdb_ && !IsOnPath("gdb")) throw InputError("--gdb needs gdb, which is not installed");
    const faults::Explanation explanation =
        faults::Explain(pool.records()[0], target, test, suspects);
    const Status status = explanation.verdict.status;
    const bool judged = status != Status::kUnsupported && status != Status::kInvalid &&
                        status != Status::kInconclusive;
    const int code = Deliver(IsFailure(status) ? kExitFailure
                             : judged          ? kExitOk
                                               : kExitBadInput,
                             {{json_, [&] { return ExplanationJson(explanation); }}},
                             ExplanationText(explanation));
    if (rehearsal) OpenDebugger(*rehearsal);
    return code;
  }

 private:
  TargetFlags targets_;
  std::string case_, json_;
  bool gdb_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeExplainCommand() { return std::make_unique<ExplainCommand>(); }

}  // namespace lockstep
