// The readable certificate. What weakens the verdict comes before the table of modes. New wording
// goes behind a test of the edition.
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

// One line, however the text was laid out.
std::string Line(std::string_view label, std::string_view text) {
  return fmt::format("{:<13}{}\n", label, Printable(Join(Split(text, kWhitespace), " ")));
}

int64_t ValidCases(const JudgedRun& run) {
  int64_t cases = 0;
  for (const ModeResult& mode : run.modes) cases += mode.in_suite;
  return cases;
}

std::string ScopeLines(const Claim& claim, const JudgedRun& run) {
  const int64_t in_suite = ValidCases(run);
  const int64_t in_scope = std::ssize(run.report.cases);
  std::string text =
      in_scope == in_suite
          ? Line("Scope", fmt::format("all {} valid cases of the suite", in_suite))
          : Line("SCOPE", fmt::format("only {} of the suite's {} valid cases", in_scope, in_suite));
  if (claim.target.scope) text += Line("", "declared by the target: " + *claim.target.scope);
  for (const std::string& narrowing : claim.narrowings)
    text += Line("", "narrowed to: " + narrowing);
  return text;
}

// A name proves nothing, so the settings that differ from the default are spelled out.
std::string ProfileLines(const Profile& profile) {
  const std::string given = ProfileText(profile), usual = ProfileText({.name = profile.name});
  const std::vector<std::string_view> usual_settings = Split(usual, "\n");
  std::vector<std::string_view> settings = Split(given, "\n");
  std::erase_if(settings, [&](std::string_view setting) {
    return std::ranges::count(usual_settings, setting) > 0;
  });
  std::string text =
      Line("Profile", profile.name + (settings.empty() ? ": the default arithmetic and bounds"
                                                       : ": " + Join(settings, ", ")));
  for (const std::string& phrase : Loosenings(profile)) text += Line("LOOSENED", phrase);
  return text;
}

std::string WaiverLines(int edition, const std::vector<Waiver>& waivers,
                        const TargetSummary& summary) {
  if (waivers.empty()) return Line("Waivers", "none");
  std::string text;
  std::vector<std::string> unused;
  for (const Waiver& waiver : waivers) {
    const int64_t used = summary.WaivedBy(waiver.id);
    if (edition >= 3 && used == 0) {
      unused.push_back(waiver.id);
      continue;
    }
    std::string covers = "covers: " + waiver.cases.text();
    for (const FailureKind kind : waiver.kinds) {
      covers += fmt::format(", failure {}", FailureKindName(kind));
    }
    if (!waiver.message.empty()) covers += fmt::format(", message '{}'", waiver.message);
    if (!std::isinf(waiver.max_error)) covers += fmt::format(", max_error {}", waiver.max_error);
    std::string head = fmt::format("{} failures are excused by {}", used, waiver.id);
    if (edition >= 3)
      head += fmt::format("; passing cases that it covers: {}", summary.passes_under.at(waiver.id));
    text += Line("WAIVER", head) + Line("", covers) + Line("", "reason: " + waiver.reason);
  }
  return unused.empty() ? text : text + Line("Waivers", "unused: " + Join(unused, ", "));
}

bool MayBeFallback(const std::string& path) {
  return std::ranges::any_of(kFallbackWords, [folded = Folded(path)](std::string_view word) {
    return folded.find(word) != folded.npos;
  });
}

std::string PathLines(const Report& report) {
  std::map<std::string, std::map<Mode, int64_t>> paths;
  for (const CaseResults& results : report.cases) {
    for (const std::string& path : results.verdicts[0].paths) ++paths[path][*results.mode];
  }
  if (paths.empty()) return Line("Code paths", "not labelled, so a fallback would not show");
  std::string text;
  std::vector<std::string> others;
  for (const auto& [path, by_mode] : paths) {
    int64_t cases = 0;
    std::vector<std::string> modes;
    for (const auto& [mode, count] : by_mode) {
      cases += count;
      modes.push_back(fmt::format("{} ({})", ModeName(mode), count));
    }
    if (MayBeFallback(path)) {
      text += Line("FALLBACK", fmt::format("'{}' ran in {}", path, Join(modes, ", ")));
    } else {
      others.push_back(fmt::format("{} ({})", path, cases));
    }
  }
  return others.empty() ? text : text + Line("Code paths", Join(others, ", "));
}

std::string EvidenceLines(const Claim& claim, const JudgedRun& run) {
  std::string text;
  for (const ModeInfo& info : kModes) {
    const ModeResult& mode = run.modes[info.mode];
    if (mode.in_scope() == 0 || mode.level() == Level::kComplete ||
        2 * mode.evidence() > mode.in_scope())
      continue;
    text += Line("NO EVIDENCE", fmt::format("{}: only {} of {} cases are passes that judged values",
                                            ModeName(info.mode), mode.evidence(), mode.in_scope()));
  }
  if (claim.resumed_cases == 0) return text;
  return text + Line("RESUMED",
                     fmt::format("the outputs of {} cases come from an earlier, interrupted run",
                                 claim.resumed_cases));
}

std::string ModeTable(const JudgedRun& run) {
  size_t width = 21;
  for (const ModeInfo& info : kModes) {
    if (run.modes[info.mode].in_suite > 0) width = std::max(width, ModeName(info.mode).size() + 2);
  }
  const auto row = [&](const std::string& mode, const auto&... cells) {
    return fmt::format("{:<{}}{:<24}{:>11}{:>8}{:>14}{:>8}{:>10}{:>8}\n", mode, width, cells...);
  };
  std::string text =
      row("mode", "level", "in scope", "passed", "inconclusive", "waived", "declined", "failed");
  for (const ModeInfo& info : kModes) {
    const ModeResult& mode = run.modes[info.mode];
    if (mode.in_suite == 0) continue;
    std::string level = kLevelPhrases[static_cast<int>(mode.level())];
    if (mode.level() == Level::kOutOfScope) {
      text += fmt::format("{:<{}}{}\n", ModeName(info.mode), width, level);
      continue;
    }
    if (mode.level() >= Level::kCore && mode[Status::kWaived] > 0) level += ", WITH WAIVERS";
    text += row(ModeName(info.mode), level, fmt::format("{}/{}", mode.in_scope(), mode.in_suite),
                mode[Status::kPass], mode[Status::kInconclusive], mode[Status::kWaived],
                mode[Status::kUnsupported], mode.failures());
  }
  return text;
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

std::string CertificateText(const Claim& claim, const JudgedRun& run) {
  const TargetRecord& target = run.report.targets[0];
  const TargetSummary summary = Summarize(run.report, 0);
  std::string text = "Lockstep certificate\n\n";
  text += Line("Target", claim.target.name) + Line("Suite", claim.suite);
  text += Line("Verdict", VerdictLine(run)) + '\n';

  text += ScopeLines(claim, run) + ProfileLines(target.profile);
  text += WaiverLines(claim.edition, target.waivers, summary) + PathLines(run.report);
  for (const auto& [check, cases] : summary.skipped_checks) {
    text += Line("NOT CHECKED", fmt::format("{}, in {} cases", check, cases));
  }
  if (claim.target.emulated) text += Line("EMULATED", "the outputs come from an emulator");

  if (claim.edition >= 3 && !BiasText(summary).empty()) text += Line("BIAS", BiasText(summary));
  if (claim.edition >= 2) text += EvidenceLines(claim, run);
  text += '\n' + ModeTable(run) +
          "\ncomplete: no case in scope failed, was declined or is missing, waivers aside.\n"
          "core: the same, but for the unusual cases, which no converter would write.\n";
  if (claim.edition >= 2)
    text += "Either needs most of its cases to be passes that judged output values.\n";
  text += '\n';
  if (claim.edition >= 3) text += AccuracyTable(summary);

  if (!claim.target.identity.contains("sha256")) text += Line("Identity", "sha256: not known");
  for (const auto& [key, value] : claim.target.identity)
    text += Line("Identity", key + ": " + value);
  text += Line("Made by", "Lockstep " + claim.lockstep);
  text += Line("Suite digest", run.suite_digest) + Line("Outputs", run.OutputsDigest());
  return text +
         "\n`lockstep verify` judges the stored outputs again. It cannot prove which hardware or\n"
         "program produced them, so the target and its identity are the word of whoever ran it.\n";
}

}  // namespace lockstep
