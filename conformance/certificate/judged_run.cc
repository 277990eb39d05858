#include "conformance/certificate/judged_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <utility>

#include "base/digest.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/redaction.h"
#include "base/words.h"
#include "conformance/cases/suites/suite_digest.h"
#include "conformance/certificate/records.h"
#include "conformance/judge/profile_file.h"
#include "conformance/judge/tally.h"
#include "conformance/run/solved_case.h"
#include "conformance/run/target_pool.h"

namespace lockstep {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int64_t kBatchSize = 256;  // neighbours in the suite that share a file; part of format 1
constexpr int kReplayOneIn = 16;
constexpr auto kSaveInterval = std::chrono::seconds(2);

struct Entry {
  std::string digest_line;
  bool unusual = false;
  std::optional<CaseResults> results;  // if it is in scope
  std::string record_digest;
  bool resumed = false, waiver_lapsed = false, excuse_lapsed = false;
};

// The records of one file. Those that are never asked for do not belong in it.
class Batch {
 public:
  explicit Batch(std::string path) : path_(std::move(path)) {}

  const Bytes* Find(const std::string& name) {
    if (!std::exchange(read_, true)) Read();
    auto node = unclaimed_.extract(name);
    return node ? &claimed_.insert(std::move(node)).position->second : nullptr;
  }

  const Bytes* Add(const std::string& name, const Outcome& outcome) {
    const Bytes* const record = &(claimed_[name] = EncodeRecord(name, outcome));
    changed_ = true;
    if (Clock::now() - saved_ > kSaveInterval) Save();
    return record;
  }

  void Save() {
    if (!std::exchange(changed_, false)) return;
    WriteRecords(path_, claimed_);
    saved_ = Clock::now();
  }

  bool used() const { return read_; }
  size_t claimed() const { return claimed_.size(); }

  std::string Problem() const {
    if (unclaimed_.empty()) return problem_;
    return fmt::format("{} holds outputs of cases that are not in the scope ({}), such as {}",
                       path_, unclaimed_.size(), unclaimed_.begin()->first);
  }

 private:
  void Read() {
    try {
      unclaimed_ = ReadRecords(path_);
    } catch (const InputError& error) {
      problem_ = error.what();
    }
  }

  std::string path_, problem_;
  Records claimed_, unclaimed_;
  bool read_ = false, changed_ = false;
  Clock::time_point saved_ = Clock::now();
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
        edition_(claim.edition),
        target_(claim.target, ParseProfile(claim.profile_toml, "profile.toml"),
                ParseWaivers(claim.waivers_toml, "waivers.toml")) {
    target_.profile.as_in_edition_3 = edition_ <= 3;
    try {
      for (const std::string& narrowing : claim.narrowings) narrowings_.emplace_back(narrowing);
    } catch (const InputError& error) {
      throw InputError(fmt::format("the scope: {}", error.what()));
    }
  }

  const TargetRecord& target() const { return target_; }

  Entry Judge(const Recipe& recipe, int job, Batch& batch) {
    Case test = RecipeCase(recipe);
    Entry entry = {.digest_line = DigestLine(test)};
    // A certificate speaks of modes, and an invalid model has none.
    if (!recipe.invalid.empty()) return entry;
    entry.unusual = std::ranges::count(test.labels, "unusual") > 0;
    auto solved = SolvedCase::IfSelected(std::move(test), target_.profile.arithmetic, narrowings_,
                                         {&target_, 1});
    if (!solved) return entry;
    const std::string& name = solved->test().name;
    const Bytes* record = batch.Find(name);
    entry.resumed = record && options_.run;
    if (entry.resumed && (batch.claimed() % kReplayOneIn == 1 || !HasDigest()))
      Replay(job, solved->test(), *record);
    if (!record && options_.run) record = batch.Add(name, Run(job, solved->test()));
    Verdict verdict = FailedVerdict({FailureKind::kError, "no outputs are stored for this case"});
    if (record) {
      entry.record_digest = Sha256(*record);
      Outcome outcome = DecodeRecord(*record);
      NoteHiddenStates(solved->test(), outcome);
      verdict = solved->Assess(target_, outcome);
      if (edition_ < 4 && verdict.note.starts_with(kFellBack)) {
        verdict.status = Status::kPass;
        verdict.note.clear();
      }
      if (edition_ == 1 && verdict.failure)
        entry.waiver_lapsed = WaiveAsInEdition1(solved->traits(), verdict);
      if (target_.profile.as_in_edition_3 && verdict.status == Status::kInconclusive) {
        TargetRecord today = target_;
        today.profile.as_in_edition_3 = false;
        entry.excuse_lapsed = IsFailure(solved->Assess(today, outcome).status);
      }
      if (!entry.resumed) patience_.Note(verdict, solved->traits());
    }
    entry.results = {
        .name = name, .mode = recipe.mode, .traits = solved->traits(), .verdicts = {verdict}};
    return entry;
  }

 private:
  bool HasDigest() const {
    return target_.info.identity.contains("sha256") || target_.info.identity.contains(kProgramKey);
  }

  Outcome Run(int job, const Case& test) const try {
    if (patience_.spent()) throw InputError(GaveUpOn(target_.info.name));
    Outcome outcome = options_.run(job, test);
    outcome.message = WithoutFolders(outcome.message);  // a customer will read it
    return outcome;
  } catch (const InputError& error) {
    throw InputError(CauseAt(test.name, error));
  }

  // A stored failure stays, since running again until it is gone would prove nothing.
  void Replay(int job, const Case& test, const Bytes& record) const {
    const Outcome stored = DecodeRecord(record);
    if (stored.ending != Ending::kCompleted) return;
    if (const Outcome now = Run(job, test);
        now.ending != stored.ending || now.calls != stored.calls) {
      throw InputError(
          fmt::format("the target has changed since the interrupted run: it now gives another "
                      "result for '{}'. Remove the folder's unfinished/ to start again",
                      test.name));
    }
  }

  // Returns whether that excuses a failure that would count today.
  bool WaiveAsInEdition1(const Traits& traits, Verdict& verdict) const {
    Failure first = *verdict.failure;
    first.max_error = first.first_error;
    const auto covers = [&](const Waiver& waiver) { return waiver.Covers(traits, first); };
    const auto waiver = std::ranges::find_if(target_.waivers, covers);
    if (waiver == target_.waivers.end()) return false;
    verdict.note = waiver->id;
    return std::exchange(verdict.status, Status::kWaived) != Status::kWaived;
  }

  const RunOptions& options_;
  const int edition_;
  Patience patience_;
  TargetRecord target_;
  std::vector<Selection> narrowings_;
};

void Collect(const std::vector<Recipe>& recipes, std::vector<Entry>& entries, JudgedRun& run) {
  std::string digest_lines;
  for (size_t position = 0; position < recipes.size(); ++position) {
    Entry& entry = entries[position];
    digest_lines += entry.digest_line;
    ModeResult& mode = run.modes[recipes[position].mode];
    mode.in_suite += recipes[position].invalid.empty();
    mode.unusual_in_suite += entry.unusual;
    if (!entry.results) continue;
    (entry.unusual ? mode.unusual : mode.core)
        .Add(entry.results->verdicts[0], entry.results->traits);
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

Level ModeResult::LevelIn(int rules) const {
  if (in_scope() == 0) return Level::kOutOfScope;
  const auto clean = [](const Counts& counts) {
    return counts.failures() == 0 && counts[Status::kUnsupported] == 0;
  };
  // Waivers, inconclusive cases and empty outputs prove nothing.
  const bool has_core = in_suite > unusual_in_suite;
  const bool core_shown = rules == 1 ? core[Status::kPass] > 0 : 2 * core.evidence > core.total();
  const bool unusual_shown =
      rules == 1 ? unusual[Status::kPass] > 0 : unusual.evidence > 0 && 2 * evidence() > in_scope();
  if (!clean(core) || (has_core && !core_shown)) return Level::kNone;
  if (clean(unusual) && (unusual_in_suite == 0 || unusual_shown)) return Level::kComplete;
  return has_core ? Level::kCore : Level::kNone;
}

std::string JudgedRun::OutputsDigest() const { return Sha256(Join(digests, "\n")); }

bool JudgedRun::Holds() const {
  return !report.cases.empty() && std::ranges::none_of(modes, [](const ModeResult& mode) {
    return mode.level() == Level::kNone || mode.failures() > 0;
  });
}

JudgedRun JudgeRun(const Claim& claim, const std::vector<Recipe>& recipes, const std::string& dir,
                   const RunOptions& options) {
  CaseJudge judge(claim, options);
  const int64_t total = std::ssize(recipes);
  JudgedRun run = {
      .report = {.suite = claim.suite, .listed_cases = total, .targets = {judge.target()}}};
  std::vector<Entry> entries(total);
  std::mutex mutex;
  int64_t done = 0;
  const auto judge_batch = [&](int job, int64_t number) {
    const std::string file = fmt::format("{}/{:04}.zst", kOutputsFolder, number);
    Batch batch(dir + '/' + file);
    const auto guarded = [&](const std::function<void()>& work) {
      try {
        work();
      } catch (const InputError& error) {
        const std::scoped_lock lock(mutex);
        if (!std::exchange(run.report.stopped_early, true)) run.report.unfinished = error.what();
      }
    };
    guarded([&] {
      for (int64_t at = number * kBatchSize; at < std::min(total, (number + 1) * kBatchSize);
           ++at) {
        entries[at] = judge.Judge(recipes[at], job, batch);
        const std::scoped_lock lock(mutex);
        if (options.progress) options.progress(++done, total);
        if (run.report.stopped_early) return;
      }
    });
    guarded([&] { batch.Save(); });
    const std::scoped_lock lock(mutex);
    if (batch.used()) run.files.push_back(file);
    if (!options.run && !batch.Problem().empty()) run.problems.push_back(batch.Problem());
    return !run.report.stopped_early;
  };
  ForEachInParallel((total + kBatchSize - 1) / kBatchSize, options.jobs, judge_batch);
  for (ModeResult& mode : run.modes) mode.edition = claim.edition;
  std::ranges::sort(run.files);
  std::ranges::sort(run.problems);
  Collect(recipes, entries, run);
  if (run.report.stopped_early) throw Unfinished(std::move(run.report));
  return run;
}

}  // namespace lockstep
