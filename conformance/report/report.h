// The results of a run. Every output format is made from this.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "conformance/cases/select/shard.h"
#include "conformance/judge/target_record.h"
#include "conformance/judge/verdict.h"
#include "conformance/report/accuracy.h"
#include "models/formats/coverage.h"
#include "models/recipe/graph_modes.h"

namespace lockstep {

struct CaseResults {
  bool is_graph() const { return !mode && traits.Has(kGraphTrait); }
  bool is_whole_model() const { return is_graph() && !mode_number(); }
  // As ModeNumber.
  std::optional<int> mode_number() const {
    return mode ? std::optional<int>(*mode) : GraphModeIn(traits);
  }

  int64_t position = 0;  // in the list before it was filtered and sharded
  std::string name;
  std::optional<Mode> mode;  // none for an invalid model, or a graph
  Traits traits;
  std::vector<Verdict> verdicts;  // by target
  bool followed = false;  // it was added for the targets' code paths, and comes after the list
};

enum class Confirmation : uint8_t { kNotTried, kConfirmed, kNotReproduced };

// A planted fault that gives a target's outputs.
struct Match {
  std::string name, summary;

  bool operator==(const Match&) const = default;
};

// Failures of one target that seem to have one cause.
struct FailureGroup {
  size_t target = 0;
  FailureKind kind = FailureKind::kValue;
  std::string selection;      // what they share and the passing cases lack
  std::vector<size_t> cases;  // indices into Report::cases
  int64_t passing = 0;        // cases that the selection holds too, but that pass
  size_t example = 0;         // one of `cases`
  Confirmation confirmation = Confirmation::kNotTried;
  // A smaller case that fails in the same way, and its message. Empty if none was found.
  std::string shrunk_case, shrunk_message;
  std::vector<Match> matches;
  std::string path;  // the label or the function that they single out, if any
  // Of a finding in a campaign: the failures besides its one case, and where that is saved.
  int64_t duplicates = 0;
  std::string folder;
};

// A result that is worse than in the baseline.
struct Regression {
  size_t target = 0;
  std::string case_name;
  std::optional<Status> before, now;  // none where the case is absent
  std::string loosened;  // how, if it is the target's profile that got worse, and no case
};

constexpr std::string_view StatusOrMissing(std::optional<Status> status) {
  return status ? StatusName(*status) : "missing";
}

// A run held against an earlier one.
struct Comparison {
  std::string file;
  std::vector<Regression> worse;
  std::set<std::pair<size_t, size_t>> known;  // by case and target: failures that are no worse
  int64_t better = 0;                         // results that pass only now
  int64_t absent = 0;                         // results that the baseline does not have
  bool narrower = false;  // the run leaves out cases or targets that the baseline has
};

// One target in one mode, or in all.
struct Counts {
  std::array<int64_t, kStatusCount> by_status = {};
  int64_t evidence = 0;
  int64_t not_asked = 0;  // invalid models that the worker refused
  int64_t not_run = 0;

  void Add(const Verdict& verdict, const Traits& traits);
  void Add(const Counts& other);

  int64_t operator[](Status status) const { return by_status[static_cast<int>(status)]; }
  int64_t failures() const;
  int64_t total() const;
};

// A campaign lists only its findings, so it brings its own totals.
struct CampaignTotals {
  std::vector<Counts> counts;  // by target
  std::string tally;           // "300 cases, 501 of 540 situations, 2 findings"
  std::string loosened;        // as LoosenedClause
};

// Of an instrumented port.
struct FunctionTally {
  void Add(const FunctionTally& other);

  std::map<std::string, int64_t> cases;  // 0 for one that runs only once in a process
  std::set<std::string> never_ran;
};

struct Report {
  int64_t FollowedCount() const { return std::ranges::count(cases, true, &CaseResults::followed); }

  std::string suite;      // such as "gate@1"; empty for models and named cases
  bool exported = false;  // some cases come from an export, so nobody named them one by one
  uint64_t seed = 0;
  std::string filter;
  Shard shard;
  int64_t listed_cases = 0;    // before filtering and sharding
  std::string listed_digest;   // of those cases' names; empty in a report of release 0.1.0
  bool follows = false;        // the targets' code paths, after the list
  bool stopped_early = false;  // by --fail-fast, or as `unfinished` says
  std::string unfinished;      // what cut the run short, and the case in hand
  std::string unproven;        // a reason why it proves nothing that its results do not show
  // What a replay needs besides --target and --case, such as {"--profile", "micro"}.
  std::vector<std::string> replay_arguments;
  std::vector<TargetRecord> targets;
  std::vector<std::string> left_out;  // sentences on the default targets that could not run
  std::vector<CaseResults> cases;     // by position
  std::vector<FailureGroup> groups;
  std::vector<std::string> paths;        // of the models and folders that were checked whole
  std::vector<ModelCoverage> models;     // of those models
  std::vector<FunctionTally> functions;  // by target, if their paths were followed
  std::optional<Comparison> baseline;
  std::optional<CampaignTotals> campaign;

  // Whether the baseline excuses this failure. Such failures are in no group.
  bool IsKnown(size_t index, size_t target) const {
    return baseline && baseline->known.contains({index, target});
  }
};

struct TargetSummary {
  Counts all;
  std::array<Counts, kAllModeCount> by_mode;
  std::array<std::optional<Accuracy>, kModeCount> accuracy;
  Counts invalid_models, whole_models;
  Cost peak;  // of each kind
  int64_t link_bytes = 0, too_large = 0;
  // How many cases each was seen in.
  std::map<std::string, int64_t> paths, skipped_checks, waived_by;
  // By waiver: the passing cases that it selects, in which it would hide a new failure.
  std::map<std::string, int64_t> passes_under;
  FunctionTally functions;
  std::vector<std::string> stale_waivers;    // they select cases that ran, but cover no failure
  std::vector<std::string> untried_waivers;  // a whole suite has no case that tests them

  int64_t WaivedBy(const std::string& id) const {
    return waived_by.contains(id) ? waived_by.at(id) : 0;
  }
};

TargetSummary Summarize(const Report& report, size_t target);

struct Coverage {
  std::vector<std::string> reached, missed;
};

// Puts the followed cases in the order of their modes, and numbers them from the list's end.
void NumberFollowedCases(Report& report);

// Those that it has a case of.
std::set<Op> OperatorsIn(const Report& report);

// Of the situations that each mode requires. Both lists are empty for a mode with no case.
std::array<Coverage, kModeCount> SituationCoverage(const Report& report);

inline constexpr char kVectorBitsFlag[] = "--vector-bits=";

// A shell command that runs the one case again. `program` is how the user starts Lockstep.
std::string ReplayCommand(const Report& report, const std::string& program, size_t target,
                          const std::string& case_name, const Failure* failure = nullptr);

}  // namespace lockstep
