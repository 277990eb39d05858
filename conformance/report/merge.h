// Joins the shards of a run into what the unsharded run would have given.
#pragma once

#include <fmt/core.h>

#include <map>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/words.h"
#include "conformance/report/baseline.h"

namespace lockstep {

template <typename T>
struct FromFile {
  std::string path;
  T content;
};

// Throws an InputError for a shard that is missing, repeated or, as `mismatch` tells in a phrase,
// from another run. Returns shard 1, so that nothing depends on the order of the files.
template <typename T>
const T& RequireOneWholeRun(const std::vector<FromFile<T>>& shards, const auto& mismatch) {
  const auto& [first_path, first] = shards.front();
  std::map<int, const FromFile<T>*> by_index;
  for (const FromFile<T>& file : shards) {
    const Shard shard = file.content.shard;
    const std::string other = shard.count != first.shard.count ? "another number of shards"
                                                               : mismatch(first, file.content);
    if (!other.empty()) {
      throw InputError(
          fmt::format("{} does not go with {}: it has {}", file.path, first_path, other));
    }
    if (const auto [earlier, is_new] = by_index.emplace(shard.index, &file); !is_new) {
      throw InputError(fmt::format("{} and {} are both shard {}", earlier->second->path, file.path,
                                   shard.Text()));
    }
  }
  std::vector<std::string> missing;
  for (int index = 1; index <= first.shard.count && missing.size() <= 10; ++index) {
    if (by_index.contains(index)) continue;
    missing.push_back(missing.size() < 10 ? Shard{index, first.shard.count}.Text() : "and more");
  }
  if (!missing.empty()) throw InputError("missing shards: " + Join(missing, ", "));
  return by_index[1]->content;
}

// The report has no groups yet. The baseline, if any, tells where --fail-fast would have stopped.
Report MergeReports(const std::vector<FromFile<Report>>& shards, const Baseline* baseline);

// Groups the failures. Merging runs no target, so each group takes over what a shard found out
// about one of its cases.
void GroupMerged(const std::vector<FromFile<Report>>& shards, Report& merged);

}  // namespace lockstep
