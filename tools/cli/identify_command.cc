// `identify`: the tightest profile that a target passes.
#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "conformance/judge/profile_file.h"
#include "conformance/report/terminal.h"
#include "conformance/run/identify/identify.h"
#include "tools/cli/case_flags.h"
#include "tools/cli/delivery.h"
#include "tools/cli/interruption.h"
#include "tools/cli/progress.h"
#include "tools/cli/target_flags.h"

namespace lockstep {
namespace {

class IdentifyCommand : public Command {
 public:
  std::vector<Flag> Flags() override {
    std::vector<Flag> flags = targets_.With(cases_.With(
        {{"--shard", &shard_, "I/N", "Only the Ith of N equal parts, for a slow target"},
         OutputFlag("--out", &out_, "Write the profile, as TOML", Product::kProfile)}));
    std::erase_if(flags, [](const Flag& flag) { return flag.name == "--profile"; });
    return flags;
  }

  int Run(const Environment& environment) override {
    for (std::string& path : targets_.TakePaths(environment))
      cases_.paths.push_back(std::move(path));
    CheckOptions options = {.filter = Selection(cases_.filter), .shard = Shard::Parse(shard_)};
    cases_.suite_version = targets_.SuiteVersion();
    Captures captures(environment.share, targets_.timeout);
    const std::vector<CaseSource> sources = cases_.Sources(captures, {.micro_lstm = true});
    for (const CaseSource& source : sources) {
      if (!source.problem.empty()) throw InputError(source.name + ": " + source.problem);
    }
    TargetPool pool = targets_.OpenOne(environment, "identify");
    CatchSignals();
    pool.stop = Interrupted;

    ProgressLine line;
    options.progress = [&](int64_t done, int64_t total, int64_t explained) {
      if (line.Due())
        line.Show(fmt::format("{} of {} cases, {} profiles ruled out", done, total, explained));
    };
    const std::vector<Profile> built_in = BuiltInProfiles(environment.share);
    const Identification found = Identify(sources, pool, built_in, options);
    line.Clear();
    const TargetRecord& target = pool.records()[0];
    if (!found.unexplained.empty())
      return Deliver(
          kExitFailure, {},
          targets_.ForTerminal(pool)(RefusalText(found, target, built_in, environment.program)));
    const TargetSummary totals = Summarize(found.report, 0);
    if (totals.all.evidence == 0) {
      throw InputError(fmt::format("nothing was checked: {} passed no case that has output values",
                                   target.info.name));
    }
    const std::vector<std::string> keys = ChangedKeys({}, found.profile);
    std::string text =
        fmt::format("{}: {}\n", Printable(target.info.name), Description(found.profile));
    for (const std::string& key : keys) text += "  " + key + '\n';
    for (const Profile& known : built_in) {
      if (ChangedKeys(WithChoicesOnlyFor(OperatorsIn(found.report), known), found.profile).empty())
        text += fmt::format("That is the built-in profile {}.\n", known.name);
    }
    if (!BiasText(totals).empty()) text += fmt::format("warning: biased: {}\n", BiasText(totals));
    text += fmt::format("OK: {} of {} cases pass under it, and none fails\n",
                        totals.all[Status::kPass], totals.all.total());
    const auto file = [&] {
      return IdentifiedProfileText(Printable(target.info.name), found.profile);
    };
    return Deliver(kExitOk, {{out_, file, Product::kProfile}}, text);
  }

 private:
  std::string RefusalText(const Identification& found, const TargetRecord& target,
                          const std::vector<Profile>& built_in, const std::string& program) const {
    std::string arguments = "--target " + ShellQuote(target.info.name);
    for (const std::string& argument : targets_.ReplayArguments())
      arguments += ' ' + ShellQuote(argument);
    const auto is_near = [&](const Profile& known) {
      const Profile& own = found.profile;
      const bool coarse = own.has_narrow_floats() || own.one_step_add || own.one_step_lstm;
      if (!coarse)
        return ChangedKeys(WithChoicesOnlyFor({}, known), WithChoicesOnlyFor({}, own)).empty() &&
               known.name != target.profile.name;
      return own.has_narrow_floats()
                 ? known.arithmetic.value_format == own.arithmetic.value_format &&
                       known.sum_format == own.sum_format
                 : known.one_step_lstm;
    };
    if (const auto near = std::ranges::find_if(built_in, is_near); near != built_in.end())
      arguments += " --profile " + near->name;
    return fmt::format(
        "{}: no arithmetic explains this case\n  case:   {}\n          {}\n  so far: {}\n"
        "  next:   {} check {} --case {}\nFAILED: it looks like a bug, so no profile was "
        "written\n",
        Printable(target.info.name), Printable(found.unexplained), Indented(found.message),
        Description(found.profile), ShellQuote(program), arguments, ShellQuote(found.unexplained));
  }

  CaseFlags cases_;
  TargetFlags targets_;
  std::string shard_ = "1/1", out_;
};

}  // namespace

std::unique_ptr<Command> MakeIdentifyCommand() { return std::make_unique<IdentifyCommand>(); }

}  // namespace lockstep
