// What a campaign is, how far it has come and what it has found. See docs/fuzzing.md.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "conformance/run/parallel.h"
#include "fuzz/block.h"

namespace lockstep::fuzz {

struct CampaignTarget {
  static CampaignTarget Of(const Subject& subject);

  std::string name, profile;
  std::string terms;                            // a digest of its profile, waivers and scope
  std::map<std::string, std::string> identity;  // without what differs between machines

  bool operator==(const CampaignTarget&) const = default;
};

// All that decides what each block gives.
struct Plan {
  std::string version;  // of Lockstep
  uint64_t seed = 0;
  std::string filter;
  std::vector<CampaignTarget> targets;

  bool operator==(const Plan&) const = default;
};

// Zero is no limit. The cases are those of all shards together; the time is each shard's.
struct Limits {
  int64_t cases = 0;
  double seconds = 0;

  bool operator==(const Limits&) const = default;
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
  Limits limits;
  std::vector<std::string> replay_arguments;
  std::string out;        // the folder of its findings
  bool finished = false;  // it has reached a limit
  Results results;
  std::optional<Position> position;  // only in the file that it resumes from
};

// What differs, as a phrase, or nothing.
std::string Difference(const Plan& left, const Plan& right);

// Why the campaign proves nothing, if so.
std::string UnprovenReason(const Campaign& campaign);
// 0, 1 for a failure, or else 2 if it proves nothing.
int ExitCode(const Campaign& campaign);

// The name of a failure's folder, such as "add-int8-value-1f2e3d4c".
std::string FolderName(const std::string& target, const std::string& case_name,
                       std::optional<Mode> mode, FailureKind kind);
std::string FolderName(const Finding& finding);
// The name of the file in `out` that the campaign resumes from. A rebuilt target keeps it.
std::string StateFileName(const Plan& plan);
bool IsStateFileName(std::string_view name);

}  // namespace lockstep::fuzz
