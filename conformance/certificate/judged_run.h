// Judges the stored outputs of a suite. Certifying and verifying both come down to this.
#pragma once

#include <array>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "conformance/certificate/claim.h"
#include "conformance/graph/judge_generated.h"
#include "conformance/report/report.h"
#include "models/ops/case_source.h"

namespace lockstep {

enum class Level : uint8_t { kOutOfScope, kNone, kCore, kComplete };

struct ModeResult {
  int64_t in_suite = 0;
  int64_t unusual_in_suite = 0;
  Counts core, unusual;  // of the cases in scope

  int64_t operator[](Status status) const { return core[status] + unusual[status]; }
  int64_t failures() const { return core.failures() + unusual.failures(); }
  int64_t in_scope() const { return core.total() + unusual.total(); }
  int64_t evidence() const { return core.evidence + unusual.evidence; }
  Level level() const { return LevelIn(edition); }
  Level LevelIn(int of_edition) const;
  // Whether today's edition would give it less.
  bool IsOverrated() const {
    return level() > Level::kNone &&
           (lapsed_waivers + lapsed_excuses > 0 || LevelIn(kEdition) < level());
  }

  Offload offload;  // of a graph
  int edition = kEdition;
  int64_t lapsed_waivers = 0;  // failures that only the edition's rule for max_error excuses
  int64_t lapsed_excuses = 0;  // failures that the edition calls inconclusive
};

struct JudgedRun {
  Report report;                     // of one target, with the valid cases in scope
  std::vector<std::string> digests;  // of each of those cases' records; empty if it has none
  std::array<ModeResult, kAllModeCount> modes;  // by ModeNumber
  std::string suite_digest;
  int64_t resumed_cases = 0;
  std::vector<std::string> files;     // of outputs, as the scope calls for them
  std::vector<std::string> problems;  // with those files

  // Some mode is in scope, each that is has a level, and nothing failed beyond the waivers.
  bool Holds() const;
  std::string OutputsDigest() const;
};

struct RunOptions {
  int jobs = 1;
  // If set, it runs each case that has no stored outputs, and they are stored. Some of those that
  // have are run again, to make sure that the target is still the same.
  std::function<Outcome(int job, const Case& test)> run;
  // Called after each case, by one thread at a time.
  std::function<void(int64_t done, int64_t total)> progress;
  // Cases that stay so although they pass, since a certificate may be older than a better bound.
  std::set<std::string, std::less<>> inconclusive;
  std::function<GraphOutcome(int job, const GraphJob& run)> run_graph;  // as `run`
};

inline constexpr char kOutputsFolder[] = "outputs";

// The run was cut short, so it can be no certificate.
struct Unfinished : InputError {
  explicit Unfinished(Report so_far) : InputError(so_far.unfinished), report(std::move(so_far)) {}
  Report report;
};

// `dir` holds the outputs' folder. Throws InputError for a bad claim, and Unfinished if running or
// storing fails.
JudgedRun JudgeRun(const Claim& claim, const std::vector<CaseSource>& sources,
                   const std::string& dir, const RunOptions& options);

}  // namespace lockstep
