// What a campaign is, how far it has come and what it has found. See docs/failures.md.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "conformance/cases/select/shard.h"
#include "conformance/report/merge.h"
#include "fuzz/campaign/block.h"

namespace lockstep::fuzz {

// All that decides what each block gives.
struct Plan {
  std::string version;  // of Lockstep
  uint64_t seed = 0;
  std::string filter;
  std::vector<TargetFingerprint> targets;
};

// Zero is no limit. The cases are those of all shards together; the time is each shard's.
struct Quota {
  int64_t cases = 0;
  double seconds = 0;

  bool operator==(const Quota&) const = default;
};

// Blocks are counted within the shard.
struct Position {
  int64_t settled_blocks = 0;  // all blocks before this one are whole, and summed in `settled`
  Results settled;
  std::map<int64_t, BlockProgress> open;
  double seconds = 0;             // spent toward the time limit
  std::set<std::string> folders;  // that this campaign made, and removes when it has better ones

  Results Total() const;
};

struct Campaign {
  Plan plan;
  Shard shard;
  Quota quota;
  std::vector<std::string> replay_arguments;
  std::string out;        // the folder of its findings
  bool finished = false;  // it has reached a limit
  std::string trouble;    // what went wrong, other than a finding, and the case in hand
  Results results;
  std::optional<Position> position;  // only in the file that it resumes from
};

// What differs, as a phrase, or nothing.
std::string Difference(const Plan& left, const Plan& right);

// Throws an InputError for a shard that is missing, repeated, unfinished or from another run. The
// result has no `out`.
Campaign MergeCampaigns(const std::vector<FromFile<Campaign>>& shards);

// Why the campaign proves nothing, if so.
std::string UnprovenReason(const Campaign& campaign);
// 0, 1 for a failure, or else 2 if it proves nothing.
int ExitCode(const Campaign& campaign);

std::string FolderName(const Finding& finding);
// The name of the file in `out` that the campaign resumes from. A rebuilt target keeps it.
std::string StateFileName(const Plan& plan);
bool IsStateFileName(std::string_view name);

}  // namespace lockstep::fuzz
