// Submits a campaign to Slurm: a job array of shards, and a job that merges them.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace lockstep::fuzz {

// In the campaign's folder.
inline constexpr char kShardScript[] = "slurm/shard.sh", kMergeScript[] = "slurm/merge.sh",
                      kSummaryFile[] = "summary.txt";

struct Submission {
  std::string program;                 // the binary, at a path that every node has
  std::vector<std::string> arguments;  // for `fuzz`, without --shard, --out and --json
  int shards = 1;
  int processors = 1;  // for each shard
  std::string out, json;
  std::map<std::string, std::string> other_reports;  // by their flag; empty if not asked for
  std::vector<std::string> sbatch_options;
};

struct SubmittedJobs {
  std::string array, merge;
  std::string summary;  // the file that the merge job prints to
};

// Throws InputError, and then leaves no job behind.
SubmittedJobs Submit(const Submission& submission);

}  // namespace lockstep::fuzz
