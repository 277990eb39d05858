#include "conformance/certificate/judged_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/digest.h"
#include "base/error.h"
#include "base/redaction.h"
#include "base/words.h"
#include "conformance/cases/suites/suite_digest.h"
#include "conformance/certificate/batch.h"
#include "conformance/graph/judge_graph.h"
#include "conformance/judge/evidence.h"
#include "conformance/judge/profile_file.h"
#include "conformance/judge/solved_case.h"
#include "conformance/judge/tally.h"
#include "conformance/run/case_loop.h"
#include "conformance/run/target_pool.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

constexpr int64_t kBatchSize = 256;  // neighbours in the suite that share a file; part of format 1
constexpr int kReplayOneIn = 16;
constexpr char kNotStored[] = "no outputs are stored for this case";

InputError HasChanged(const std::string& name) {
  return InputError(
      fmt::format("the target has changed since the interrupted run: it now gives another result "
                  "for '{}'. Remove the folder's unfinished/ to start again",
                  name));
}

struct Entry {
  std::string digest_line;
  std::optional<int> mode;  // as ModeNumber; none for an invalid model
  bool unusual = false;
  std::optional<CaseResults> results;  // if it is in scope
  std::string record_digest;
  Offload offload;
  bool resumed = false, waiver_lapsed = false, excuse_lapsed = false;
};

// A record that has lost its states has to say so, whatever it lists itself.
void NoteHiddenStates(const Case& test, Outcome& outcome) {
  const std::vector<std::string> names = StateNames(test.model.op);
  for (const CallResult& call : outcome.calls) {
    for (size_t state = 0; state < names.size(); ++state) {
      if (state < call.states.size() && call.states[state]) continue;
      const std::string check = "read " + names[state];
      if (std::ranges::count(outcome.skipped, check) == 0) outcome.skipped.push_back(check);
    }
  }
}

class CaseJudge {
 public:
  CaseJudge(const Claim& claim, const RunOptions& options)
      : options_(options),
        rules_(RulesOf(claim.edition)),
        target_(claim.target, ParseProfile(claim.profile_toml, "profile.toml"),
                ParseWaivers(claim.waivers_toml, "waivers.toml")) {
    target_.profile.as_in_edition_3 = rules_.a_row_excuses_its_case;
    try {
      for (const std::string& narrowing : claim.narrowings) narrowings_.emplace_back(narrowing);
    } catch (const InputError& error) {
      throw InputError(fmt::format("the scope: {}", error.what()));
    }
  }

  const TargetRecord& target() const { return target_; }

  Entry Judge(const CaseSource& source, int job, Batch& batch) {
    if (source.graph) return JudgeGraph(source.graph(), job, batch);
    Case test = source.Make();
    Entry entry = {.digest_line = DigestLine(test)};
    // A certificate speaks of modes, and an invalid model has none.
    if (!IsValid(test)) return entry;
    const Mode mode = ModeOf(test.model).value();
    entry.mode = mode;
    entry.unusual = std::ranges::count(test.labels, "unusual") > 0;
    auto solved = SolvedCase::IfSelected({.make = [&] { return std::move(test); }},
                                         target_.profile.arithmetic, narrowings_, {&target_, 1});
    if (!solved) return entry;
    const std::string& name = solved->test().name;
    const Bytes* record = batch.Find(name);
    entry.resumed = record && options_.run;
    if (entry.resumed && IsDueForReplay(batch)) Replay(job, solved->test(), *record);
    if (!record && options_.run)
      record = batch.Add(name, EncodeRecord(name, Run(job, solved->test())));
    Verdict verdict = FailedVerdict({FailureKind::kError, kNotStored});
    if (record) {
      entry.record_digest = Sha256(*record);
      Outcome outcome = DecodeRecord(*record);
      NoteHiddenStates(solved->test(), outcome);
      verdict = solved->Assess(target_, outcome);
      if (rules_.fallbacks_pass && verdict.note.starts_with(kFellBack)) {
        verdict.status = Status::kPass;
        verdict.note.clear();
      }
      if (rules_.waivers_bound_the_first_call && verdict.failure)
        entry.waiver_lapsed = WaiveByFirstError(solved->traits(), verdict);
      if (target_.profile.as_in_edition_3 && verdict.status == Status::kInconclusive) {
        TargetRecord today = target_;
        today.profile.as_in_edition_3 = false;
        entry.excuse_lapsed = IsFailure(solved->Assess(today, outcome).status);
      }
      if (verdict.status == Status::kPass && options_.inconclusive.contains(name))
        verdict.status = Status::kInconclusive;
      if (!entry.resumed) crash_streak_.Note(verdict, solved->traits());
    }
    entry.results = {.name = name, .mode = mode, .traits = solved->traits(), .verdicts = {verdict}};
    return entry;
  }

 private:
  Outcome Run(int job, const Case& test) const {
    if (crash_streak_.is_too_long()) throw InputError(GaveUpOn(target_.info.name));
    Outcome outcome = options_.run(job, test);
    outcome.message = WithoutFolders(outcome.message);  // a customer will read it
    return outcome;
  }

  // A stored failure stays, since running again until it is gone would prove nothing.
  void Replay(int job, const Case& test, const Bytes& record) const {
    const Outcome stored = DecodeRecord(record);
    if (stored.ending != Ending::kCompleted) return;
    if (const Outcome now = Run(job, test);
        now.ending != stored.ending || now.calls != stored.calls)
      throw HasChanged(test.name);
  }

  bool IsDueForReplay(const Batch& batch) const {
    return batch.claimed() % kReplayOneIn == 1 || !target_.info.capabilities().has_digest;
  }

  // Null if it is not stored and cannot be run.
  const Bytes* RecordOf(const GraphJob& run, int job, Batch& batch, Entry& entry) const {
    const std::string name = fmt::format("{}, {}", run.case_name, run.run);
    const auto ask = [&] {
      if (crash_streak_.is_too_long()) throw InputError(GaveUpOn(target_.info.name));
      GraphOutcome outcome = options_.run_graph(job, run);
      outcome.message = WithoutFolders(outcome.message);
      return EncodeRecord(name, outcome);
    };
    const Bytes* const record = batch.Find(name);
    if (!options_.run_graph) return record;
    if (!record) return batch.Add(name, ask());
    entry.resumed = true;
    if (IsDueForReplay(batch) && DecodeRecord(*record, run).completed() && ask() != *record)
      throw HasChanged(name);
    return record;
  }

  Entry JudgeGraph(const GraphCase& test, int job, Batch& batch) {
    const Traits traits = TraitsOf(test);
    Entry entry = {DigestLine(test), GraphModeIn(traits), traits.Has("unusual")};
    if (!std::ranges::all_of(narrowings_,
                             [&](const Selection& one) { return one.Matches(traits); }))
      return entry;
    std::string digests;
    bool is_whole = true;
    const auto stored_run = [&](const GraphJob& run) {
      const Bytes* const record = RecordOf(run, job, batch, entry);
      is_whole &= record != nullptr;
      if (!record) return GraphOutcome{Ending::kError, kNotStored};
      digests += Sha256(*record);
      return DecodeRecord(*record, run);
    };
    Verdict verdict = JudgeGenerated(test, target_, stored_run, &entry.offload);
    if (is_whole && verdict.note == kOutsideScope) return entry;
    if (is_whole) entry.record_digest = Sha256(digests);
    if (!is_whole) verdict = FailedVerdict({FailureKind::kError, kNotStored});
    if (verdict.status == Status::kPass && options_.inconclusive.contains(test.name))
      verdict.status = Status::kInconclusive;
    if (!entry.resumed) crash_streak_.Note(verdict, traits);
    entry.results = {.name = test.name, .traits = traits, .verdicts = {verdict}};
    return entry;
  }

  // Returns whether that excuses a failure that would count today.
  bool WaiveByFirstError(const Traits& traits, Verdict& verdict) const {
    Failure first = *verdict.failure;
    first.max_error = first.first_error;
    const auto covers = [&](const Waiver& waiver) { return waiver.Covers(traits, first); };
    const auto waiver = std::ranges::find_if(target_.waivers, covers);
    if (waiver == target_.waivers.end()) return false;
    verdict.note = waiver->id;
    return std::exchange(verdict.status, Status::kWaived) != Status::kWaived;
  }

  const RunOptions& options_;
  const Edition rules_;
  CrashStreak crash_streak_;
  TargetRecord target_;
  std::vector<Selection> narrowings_;
};

void Collect(std::vector<Entry>& entries, JudgedRun& run) {
  std::string digest_lines;
  for (size_t position = 0; position < entries.size(); ++position) {
    Entry& entry = entries[position];
    digest_lines += entry.digest_line;
    if (!entry.mode) continue;
    ModeResult& mode = run.modes[*entry.mode];
    ++mode.in_suite;
    mode.unusual_in_suite += entry.unusual;
    if (!entry.results) continue;
    (entry.unusual ? mode.unusual : mode.core)
        .Add(entry.results->verdicts[0], entry.results->traits);
    mode.offload.Add(entry.offload);
    mode.lapsed_waivers += entry.waiver_lapsed;
    mode.lapsed_excuses += entry.excuse_lapsed;
    run.resumed_cases += entry.resumed;
    entry.results->position = static_cast<int64_t>(position);
    run.report.cases.push_back(std::move(*entry.results));
    run.digests.push_back(std::move(entry.record_digest));
  }
  run.suite_digest = Sha256(digest_lines);
}

}  // namespace

Level ModeResult::LevelIn(int of_edition) const {
  const bool one_pass = RulesOf(of_edition).one_pass_earns_a_level;
  if (in_scope() == 0) return Level::kOutOfScope;
  const auto clean = [](const Counts& counts) {
    return counts.failures() == 0 && counts[Status::kUnsupported] == 0;
  };
  // Waivers, inconclusive cases and empty outputs prove nothing.
  const bool has_core = in_suite > unusual_in_suite;
  const bool core_shown = one_pass ? core[Status::kPass] > 0 : 2 * core.evidence > core.total();
  const bool unusual_shown =
      one_pass ? unusual[Status::kPass] > 0 : unusual.evidence > 0 && 2 * evidence() > in_scope();
  if (!clean(core) || offload.arithmetic_left > 0 || (has_core && !core_shown)) return Level::kNone;
  if (clean(unusual) && (unusual_in_suite == 0 || unusual_shown)) return Level::kComplete;
  return has_core ? Level::kCore : Level::kNone;
}

std::string JudgedRun::OutputsDigest() const { return Sha256(Join(digests, "\n")); }

bool JudgedRun::Holds() const {
  return !report.cases.empty() && std::ranges::none_of(modes, [](const ModeResult& mode) {
    return mode.level() == Level::kNone || mode.failures() > 0;
  });
}

JudgedRun JudgeRun(const Claim& claim, const std::vector<CaseSource>& sources,
                   const std::string& dir, const RunOptions& options) {
  CaseJudge judge(claim, options);
  const int64_t total = std::ssize(sources);
  JudgedRun run = {
      .report = {.suite = claim.suite, .listed_cases = total, .targets = {judge.target()}}};
  const auto file_of = [](size_t batch) {
    return fmt::format("{}/{:04}.zst", kOutputsFolder, batch);
  };
  std::vector<Batch> batches;
  while (std::ssize(batches) * kBatchSize < total)
    batches.emplace_back(dir + '/' + file_of(batches.size()));

  std::vector<Entry> entries(total);
  const CaseLoop loop = {.jobs = options.jobs, .progress = options.progress, .batch = kBatchSize};
  std::string& trouble = run.report.unfinished;
  trouble = ForEachCase(sources, loop, [&](int job, int64_t position) {
    Batch& batch = batches[position / kBatchSize];
    entries[position] = judge.Judge(sources[position], job, batch);
    if ((position + 1) % kBatchSize == 0) batch.Close();
    return true;
  });
  for (size_t number = 0; number < batches.size(); ++number) {
    Batch& batch = batches[number];
    try {
      batch.Close();
    } catch (const InputError& error) {
      if (trouble.empty()) trouble = error.what();
    }
    if (batch.used()) run.files.push_back(file_of(number));
    if (!options.run && !batch.Problem().empty()) run.problems.push_back(batch.Problem());
  }
  run.report.stopped_early = !trouble.empty();
  for (ModeResult& mode : run.modes) mode.edition = claim.edition;
  Collect(entries, run);
  if (run.report.stopped_early) throw Unfinished(std::move(run.report));
  return run;
}

}  // namespace lockstep
