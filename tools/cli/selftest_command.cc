// `selftest`: which planted bugs a suite catches, and how soon.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/cases/suites/suite.h"
#include "conformance/judge/profile_file.h"
#include "faults/selftest/naive_tester.h"
#include "faults/selftest/sweep.h"
#include "tools/cli/command.h"
#include "tools/cli/delivery.h"
#include "tools/cli/progress.h"

namespace lockstep {
namespace {

using faults::Detection;
using faults::Fault;
using faults::Planting;
using Json = nlohmann::ordered_json;

std::string_view OriginName(const Fault& fault) {
  return faults::kOriginNames[static_cast<int>(fault.origin)];
}

std::vector<std::string> ModeNames(faults::ModeSet modes) {
  std::vector<std::string> names;
  for (const ModeInfo& info : kModes) {
    if (modes.Has(info.mode)) names.push_back(ModeName(info.mode));
  }
  return names;
}

// The mode if there is only one, and otherwise the operators.
std::string Where(faults::ModeSet modes) {
  std::vector<std::string> names = ModeNames(modes);
  if (names.size() == 1) return names[0];
  for (std::string& name : names) name.resize(name.find(' '));
  names.erase(std::ranges::unique(names).begin(), names.end());
  return Join(names, ", ");
}

std::string HardwareNames() {
  return Join(std::views::transform(faults::kHardware, &faults::Hardware::profile), ", ");
}

const faults::Hardware* HardwareFor(const std::string& profile) {
  const auto* found =
      std::ranges::find(faults::kHardware, Folded(profile), &faults::Hardware::profile);
  if (found != std::end(faults::kHardware)) return found;
  throw InputError(
      fmt::format("the self-test has no kernels for the profile {}; it has them for {}",
                  ShellQuote(profile), HardwareNames()));
}

// How one list of cases did.
struct Score {
  Score(const std::vector<Planting>& plantings, std::vector<Detection> all)
      : results(std::move(all)) {
    for (size_t index = 0; index < plantings.size(); ++index) {
      false_alarms += results[index].alarms;
      if (plantings[index].fault->conforms()) continue;
      ++planted;
      if (results[index].first) positions.push_back(results[index].first->position);
    }
    std::ranges::sort(positions);
  }

  std::vector<Detection> results;
  std::vector<int64_t> positions;  // of each first catch, rising
  int64_t planted = 0, false_alarms = 0;
};

std::string CellText(const Fault& fault, const Detection& result) {
  if (fault.conforms())
    return result.alarms > 0 ? fmt::format("{} alarms", result.alarms) : "quiet";
  return result.first ? std::to_string(result.first->position) : "missed";
}

std::string SummaryLine(const std::string& name, const Score& score) {
  std::string text;
  text += fmt::format("{}: caught {} of {}", name, score.positions.size(), score.planted);
  if (!score.positions.empty()) {
    text += fmt::format(", half of those by case {} and the last at case {}",
                        score.positions[(score.positions.size() - 1) / 2], score.positions.back());
  }
  if (score.planted < std::ssize(score.results))
    text += fmt::format("; {} false alarms", score.false_alarms);
  return text + '\n';
}

Json ResultJson(const Fault& fault, const Detection& result) {
  Json json = {{"status", fault.conforms() ? (result.first ? "false-alarm" : "quiet")
                                           : (result.first ? "caught" : "missed")}};
  if (fault.conforms()) json["alarms"] = result.alarms;
  if (!result.first) return json;
  json["position"] = result.first->position;
  json["case"] = result.first->recipe;
  json["kind"] = FailureKindName(result.first->kind);
  json["message"] = result.first->message;
  return json;
}

class SelftestCommand : public Command {
 public:
  std::vector<Flag> Flags() override {
    return {{"FAULT", &names_, "NAME", "Only these (default: every bug, and `none`)"},
            {"--list", &list_, "", "Describe the faults, and run nothing"},
            {"--each-mode", &each_mode_, "", "Require a catch in every mode that a fault is in"},
            {"--hide-state", &hide_state_, "", "Let the kernels' state be neither read nor set"},
            {"--profile", &profile_, "NAME",
             "Plant the faults in kernels of this arithmetic: " + HardwareNames()},
            {"--no-baseline", &no_naive_, "",
             "Skip the naive tester, which the suite is compared with"},
            {"--suite", &suite_, "gate|full[@N]", "The suite (default: gate)"},
            {"--cases", &cases_, "N", "Only the suite's first N cases (default: all)"},
            {"--seed", &seed_, "N", "Other values for the cases (default: 0)"},
            {"--jobs", &jobs_, "N", "Cases at a time (default: one per processor)"},
            OutputFlag("--json", &json_, "Also write the results as JSON")};
  }

  int Run(const Environment& environment) override {
    SuiteId suite = SuiteId::Parse(suite_);
    hardware_ = HardwareFor(profile_);
    Select();
    if (list_) {
      if (!json_.empty() || cases_ > 0 || seed_ > 0)
        Say("lockstep: --list runs nothing, so --json, --cases and --seed have no effect");
      for (const auto& [fault, modes] : plantings_) {
        fmt::print("{:<31} {:<10} {:<19} {}\n", fault->name, OriginName(*fault), Where(modes),
                   fault->summary);
      }
      return kExitOk;
    }
    suite.full_weight_range = true;  // some faults are wrong only there
    suite.micro_lstm = hardware_->is_micro;
    suite_ = suite.Text();
    std::vector<CaseSource> sources = SuiteCases(suite, seed_);
    if (cases_ > 0 && cases_ < sources.size()) sources.resize(cases_);
    faults::SweepOptions options = {.share = environment.share,
                                    .jobs = JobCount(jobs_),
                                    .hidden_state = hide_state_,
                                    .hardware = hardware_,
                                    .profile = LoadProfile(profile_, environment.share)};
    const Score score = Measure(suite_, sources, options);
    std::optional<Score> naive;
    // The naive tester has tolerances for no other arithmetic.
    if (!no_naive_ && hardware_ == faults::kHardware) {
      options.judge = faults::JudgeByFixedTolerance;
      naive = Measure("naive", faults::UniformCases(sources.size(), seed_), options);
    }

    const bool sharp = std::ssize(score.positions) == score.planted && score.false_alarms == 0;
    return Deliver(sharp ? kExitOk : kExitFailure,
                   {{json_, [&] { return JsonText(sources.size(), score, naive); }}},
                   Text(sources.size(), score, naive, environment.program));
  }

 private:
  void Select() {
    std::vector<const Fault*> picked;
    for (const std::string& name : names_) picked.push_back(&faults::FindFault(name));
    for (const Fault& fault : faults::Catalogue()) {
      const bool by_default = list_ || !fault.conforms() || fault.name == "none";
      if (picked.empty() ? !by_default : std::ranges::count(picked, &fault) == 0) continue;
      if (!each_mode_ || fault.conforms()) {
        plantings_.push_back({&fault, fault.modes});
        continue;
      }
      for (const ModeInfo& info : kModes) {
        if (fault.modes.Has(info.mode)) plantings_.push_back({&fault, faults::Only(info.mode)});
      }
    }
  }

  Score Measure(const std::string& name, const std::vector<CaseSource>& sources,
                faults::SweepOptions options) const {
    ProgressLine line;
    options.progress = [&](int64_t done, int64_t total) {
      if (line.Due()) line.Show(fmt::format("{}: {} of {} cases", name, done, total));
    };
    return {plantings_, faults::Sweep(sources, plantings_, options)};
  }

  std::string Text(size_t cases, const Score& score, const std::optional<Score>& naive,
                   const std::string& program) const {
    std::string text;
    const auto row = [&](auto name, auto origin, auto where, auto ours, auto theirs) {
      text += fmt::format("{:<31} {:<10} {:<19} {:>10}{}\n", name, origin, where, ours,
                          naive ? fmt::format(" {:>10}", theirs) : "");
    };
    row("fault", "origin", "in", suite_, "naive");
    std::string details;
    for (size_t index = 0; index < plantings_.size(); ++index) {
      const auto& [fault, modes] = plantings_[index];
      const Detection& result = score.results[index];
      row(fault->name, OriginName(*fault), Where(modes), CellText(*fault, result),
          naive ? CellText(*fault, naive->results[index]) : "");
      if (!fault->conforms() && !result.first) {
        details += fmt::format("MISSED {} in {}: {}\n", fault->name, Where(modes), fault->summary);
      } else if (result.first && (fault->conforms() || !names_.empty())) {
        details += fmt::format("{}{}: {}\n  {} check --target {} --case {}\n",
                               fault->conforms() ? "FALSE ALARM on " : "", fault->name,
                               result.first->message, program,
                               faults::Planted{{fault}, hide_state_, hardware_}.TargetName(),
                               ShellQuote(result.first->recipe));
      }
    }
    text += fmt::format("\nA number is the first of the {} cases to catch the fault.\n{}", cases,
                        details);
    text += SummaryLine(suite_, score);
    if (naive) text += SummaryLine("naive tester", *naive);
    return text;
  }

  std::string JsonText(size_t cases, const Score& score, const std::optional<Score>& naive) const {
    Json json = {{"format", 1},
                 {"suite", suite_},
                 {"seed", seed_},
                 {"cases", cases},
                 {"hidden_state", hide_state_},
                 {"profile", hardware_->profile}};
    for (size_t index = 0; index < plantings_.size(); ++index) {
      const auto& [fault, modes] = plantings_[index];
      Json entry = {{"fault", fault->name},
                    {"origin", OriginName(*fault)},
                    {"summary", fault->summary},
                    {"modes", ModeNames(modes)},
                    {"suite", ResultJson(*fault, score.results[index])}};
      if (naive) entry["baseline"] = ResultJson(*fault, naive->results[index]);
      json["results"].push_back(std::move(entry));
    }
    return json.dump(1) + "\n";
  }

  std::vector<std::string> names_;
  bool list_ = false, each_mode_ = false, hide_state_ = false, no_naive_ = false;
  std::string suite_ = "gate", profile_ = "litert";
  const faults::Hardware* hardware_ = nullptr;
  uint64_t cases_ = 0, seed_ = 0;
  int jobs_ = 0;
  std::string json_;
  std::vector<Planting> plantings_;
};

}  // namespace

std::unique_ptr<Command> MakeSelftestCommand() { return std::make_unique<SelftestCommand>(); }

}  // namespace lockstep
