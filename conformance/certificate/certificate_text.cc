// The readable certificate. What weakens the verdict comes before the table of modes.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/words.h"
#include "conformance/certificate/documents.h"
#include "conformance/judge/profile_file.h"
#include "conformance/report/terminal.h"

namespace lockstep {
namespace {

constexpr const char* kLevelPhrases[] = {"out of scope", "NOT CERTIFIED", "core", "complete"};
constexpr std::string_view kFallbackWords[] = {"fallback", "fall back", "reference", "scalar"};

constexpr std::string_view kDigits = "0123456789";

using Facts = std::vector<std::string>;

std::string OneLine(std::string_view text) {
  return Printable(Join(Split(text, kWhitespace), " "));
}

// `verify` wants each line that has facts, with its label and those facts. Its other words may
// change, as may a line without facts.
void AddLine(CertificateText& page, std::string_view label, std::string_view text,
             const Facts& facts) {
  page.text += fmt::format("{:<13}{}\n", label, OneLine(text));
  if (!facts.empty()) page.lines.push_back({std::string(label), OneLine(text), facts});
}

template <typename... Values>
void State(CertificateText& page, std::string_view label,
           fmt::format_string<const Values&...> format, const Values&... facts) {
  AddLine(page, label, fmt::format(format, facts...), {fmt::format("{}", facts)...});
}

// No other number may come between the facts.
bool States(std::string_view line, const CertificateText::Line& wanted) {
  if (!line.starts_with(wanted.label)) return false;
  line.remove_prefix(wanted.label.size());
  return std::ranges::all_of(wanted.facts, [&](const std::string& raw) {
    const std::string fact = OneLine(raw);
    const size_t start = line.find(fact);
    if (start == line.npos || line.find_first_of(kDigits) < start) return false;
    line.remove_prefix(start + fact.size());
    return fact.empty() || line.empty() || !std::isalnum(static_cast<uint8_t>(line[0]));
  });
}

int64_t ValidCases(const JudgedRun& run) {
  int64_t cases = 0;
  for (const ModeResult& mode : run.modes) cases += mode.in_suite;
  return cases;
}

void AddScope(CertificateText& page, const Claim& claim, const JudgedRun& run) {
  const int64_t in_suite = ValidCases(run), in_scope = std::ssize(run.report.cases);
  if (in_scope == in_suite) {
    State(page, "Scope", "all {} valid cases of the suite", in_suite);
  } else {
    State(page, "SCOPE", "only {} of the suite's {} valid cases", in_scope, in_suite);
  }
  if (claim.target.scope) State(page, "", "declared by the target: {}", *claim.target.scope);
  for (const std::string& narrowing : claim.narrowings)
    State(page, "", "narrowed to: {}", narrowing);
}

// A name proves nothing, so the settings that differ from the default are spelled out.
void AddProfile(CertificateText& page, const Profile& profile) {
  const std::string given = ProfileText(profile), usual = ProfileText({.name = profile.name});
  const std::vector<std::string_view> usual_settings = Split(usual, "\n");
  std::vector<std::string_view> settings = Split(given, "\n");
  std::erase_if(settings, [&](std::string_view setting) {
    return std::ranges::count(usual_settings, setting) > 0;
  });
  if (settings.empty()) {
    State(page, "Profile", "{}: the default arithmetic and bounds", profile.name);
  } else {
    State(page, "Profile", "{}: {}", profile.name, Join(settings, ", "));
  }
  for (const std::string& phrase : Loosenings(profile)) AddLine(page, "LOOSENED", phrase, {""});
}

void AddWaivers(CertificateText& page, const std::vector<Waiver>& waivers,
                const TargetSummary& summary) {
  std::vector<std::string> unused;
  for (const Waiver& waiver : waivers) {
    const int64_t used = summary.WaivedBy(waiver.id);
    if (used == 0) {
      unused.push_back(waiver.id);
      continue;
    }
    std::string covers = "covers: " + waiver.cases.text();
    for (const FailureKind kind : waiver.kinds) {
      covers += fmt::format(", failure {}", FailureKindName(kind));
    }
    if (!waiver.message.empty()) covers += fmt::format(", message '{}'", waiver.message);
    if (!std::isinf(waiver.max_error)) covers += fmt::format(", max_error {}", waiver.max_error);
    AddLine(page, "WAIVER",
            fmt::format("{} failures are excused by {}; passing cases that it covers: {}", used,
                        waiver.id, summary.passes_under.at(waiver.id)),
            {std::to_string(used), waiver.id});
    AddLine(page, "", covers, {waiver.cases.text()});
    State(page, "", "reason: {}", waiver.reason);
  }
  if (waivers.empty()) State(page, "Waivers", "none");
  if (!unused.empty()) AddLine(page, "Waivers", "unused: " + Join(unused, ", "), {});
}

bool MayBeFallback(const std::string& path) {
  return std::ranges::any_of(kFallbackWords, [folded = Folded(path)](std::string_view word) {
    return folded.find(word) != folded.npos;
  });
}

void AddPaths(CertificateText& page, const Report& report) {
  std::map<std::string, std::map<int, int64_t>> paths;
  for (const CaseResults& results : report.cases) {
    for (const std::string& path : results.verdicts[0].paths) ++paths[path][*results.mode_number()];
  }
  if (paths.empty()) State(page, "Code paths", "not labelled, so a fallback would not show");
  std::vector<std::string> others;
  for (const auto& [path, by_mode] : paths) {
    int64_t cases = 0;
    std::vector<std::string> modes;
    for (const auto& [mode, count] : by_mode) {
      cases += count;
      modes.push_back(fmt::format("{} ({})", NameOfMode(mode), count));
    }
    if (MayBeFallback(path)) {
      State(page, "FALLBACK", "'{}' ran in {}", path, Join(modes, ", "));
    } else {
      others.push_back(fmt::format("{} ({})", path, cases));
    }
  }
  if (!others.empty()) State(page, "Code paths", "{}", Join(others, ", "));
}

void AddOffloads(CertificateText& page, const JudgedRun& run) {
  for (int mode = kModeCount; mode < kAllModeCount; ++mode) {
    const auto [operators, taken, left] = run.modes[mode].offload;
    if (operators == 0) continue;
    if (left > 0) {
      State(page, "FALLBACK", "{}: it ran {} of {} operators, and left {} that compute to its host",
            NameOfMode(mode), taken, operators, left);
    } else {
      State(page, "Accelerated", "{}: it ran {} of {} operators, with all the arithmetic",
            NameOfMode(mode), taken, operators);
    }
  }
}

void AddLackOfEvidence(CertificateText& page, const JudgedRun& run) {
  for (int number = 0; number < kAllModeCount; ++number) {
    const ModeResult& mode = run.modes[number];
    if (mode.in_scope() == 0 || mode.level() == Level::kComplete ||
        2 * mode.evidence() > mode.in_scope())
      continue;
    AddLine(page, "NO EVIDENCE",
            fmt::format("{}: only {} of {} cases are passes that judged values", NameOfMode(number),
                        mode.evidence(), mode.in_scope()),
            {});
  }
}

void AddModes(CertificateText& page, const JudgedRun& run) {
  size_t width = 21;
  for (int number = 0; number < kAllModeCount; ++number) {
    if (run.modes[number].in_suite > 0) width = std::max(width, NameOfMode(number).size() + 2);
  }
  const auto add_row = [&](const std::string& mode, const auto&... cells) {
    page.text +=
        fmt::format("{:<{}}{:<24}{:>11}{:>8}{:>14}{:>8}{:>10}{:>8}\n", mode, width, cells...);
    return Facts{fmt::format("{}", cells)...};
  };
  add_row("mode", "level", "in scope", "passed", "inconclusive", "waived", "declined", "failed");
  for (int number = 0; number < kAllModeCount; ++number) {
    const ModeResult& mode = run.modes[number];
    if (mode.in_suite == 0) continue;
    const std::string name = NameOfMode(number);
    std::string level = kLevelPhrases[static_cast<int>(mode.level())];
    if (mode.level() >= Level::kCore && mode[Status::kWaived] > 0) level += ", WITH WAIVERS";
    Facts facts = {level};
    if (mode.level() == Level::kOutOfScope) {
      page.text += fmt::format("{:<{}}{}\n", name, width, level);
    } else {
      facts = add_row(name, level, fmt::format("{}/{}", mode.in_scope(), mode.in_suite),
                      mode[Status::kPass], mode[Status::kInconclusive], mode[Status::kWaived],
                      mode[Status::kUnsupported], mode.failures());
    }
    page.lines.push_back({name + ' ', Join(facts, " "), facts});
  }
}

std::string AccuracyTable(const TargetSummary& summary) {
  std::vector<std::vector<std::string>> rows = {{"mode", "margin", "precision"}};
  for (const ModeInfo& info : kModes) {
    if (const std::optional<Accuracy>& accuracy = summary.accuracy[info.mode])
      rows.push_back(
          {ModeName(info.mode), accuracy->MarginText(), accuracy->PrecisionText(info.mode)});
  }
  if (rows.size() == 1) return "";
  return Aligned(rows) +
         "\nmargin: the bound over the largest error, in the median passing case.\n"
         "precision: the median case's root-mean-square error. Other modes had none.\n\n";
}

Facts NumbersIn(std::string_view text) {
  Facts numbers;
  for (const std::string_view word : Split(text, " (),")) {
    if (word.find_first_not_of(kDigits) == word.npos) numbers.emplace_back(word);
  }
  return numbers;
}

}  // namespace

std::string VerdictLine(const JudgedRun& run) {
  const auto count = [&](Level level) {
    return std::ranges::count(run.modes, level, &ModeResult::level);
  };
  const int64_t certified = count(Level::kComplete) + count(Level::kCore);
  std::string text =
      fmt::format("{} of {} modes in scope are certified ({} complete, {} core)", certified,
                  certified + count(Level::kNone), count(Level::kComplete), count(Level::kCore));
  const Counts all = Summarize(run.report, 0).all;
  if (all.total() < ValidCases(run)) {
    text += fmt::format(" on {} of {} cases", all.total(), ValidCases(run));
  }
  if (all.failures() > 0) text += fmt::format(", with {} failures", all.failures());
  if (all[Status::kWaived] > 0) text += fmt::format(", with {} waived", all[Status::kWaived]);
  if (!Loosenings(run.report.targets[0].profile).empty()) text += ", on a loosened profile";
  return text;
}

CertificateText::CertificateText(const Claim& claim, const JudgedRun& run) {
  CertificateText& page = *this;
  const TargetRecord& target = run.report.targets[0];
  const TargetSummary summary = Summarize(run.report, 0);
  text = "Lockstep certificate\n\n";
  State(page, "Target", "{}", claim.target.name);
  State(page, "Suite", "{}", claim.suite);
  AddLine(page, "Verdict", VerdictLine(run), NumbersIn(VerdictLine(run)));
  text += '\n';

  AddScope(page, claim, run);
  AddProfile(page, target.profile);
  AddWaivers(page, target.waivers, summary);
  AddPaths(page, run.report);
  AddOffloads(page, run);
  for (const auto& [check, cases] : summary.skipped_checks)
    State(page, "NOT CHECKED", "{}, in {} cases", check, cases);
  if (claim.target.emulated) AddLine(page, "EMULATED", "the outputs come from an emulator", {""});
  if (!BiasText(summary).empty()) AddLine(page, "BIAS", BiasText(summary), {});
  AddLackOfEvidence(page, run);
  if (claim.resumed_cases > 0) {
    State(page, "RESUMED", "the outputs of {} cases come from an earlier, interrupted run",
          claim.resumed_cases);
  }

  text += '\n';
  AddModes(page, run);
  text +=
      "\ncomplete: no case in scope failed, was declined or is missing, waivers aside.\n"
      "core: the same, but for the unusual cases, which no converter would write.\n";
  if (!RulesOf(claim.edition).one_pass_earns_a_level)
    text += "Either needs most of its cases to be passes that judged output values.\n";
  text += '\n' + AccuracyTable(summary);

  if (!claim.target.identity.contains("sha256")) State(page, "Identity", "sha256: not known");
  for (const auto& [key, value] : claim.target.identity)
    State(page, "Identity", "{}: {}", key, value);
  State(page, "Made by", "Lockstep {}", claim.lockstep);
  State(page, "Suite digest", "{}", run.suite_digest);
  State(page, "Outputs", "{}", run.OutputsDigest());
  text +=
      "\n`lockstep verify` judges the stored outputs again. It cannot prove which hardware or\n"
      "program produced them, so the target and its identity are the word of whoever ran it.\n";
}

std::string CertificateText::LineMissingFrom(std::string_view other) const {
  std::vector<std::string> stated;
  for (const std::string_view line : Split(other, "\n")) stated.push_back(OneLine(line));
  for (const Line& line : lines) {
    if (std::ranges::none_of(stated, [&](const std::string& one) { return States(one, line); }))
      return OneLine(line.label + ' ' + line.sentence);
  }
  return "";
}

}  // namespace lockstep
