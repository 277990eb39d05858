// Joins the shards of a run into what the unsharded run would have given.
#pragma once

#include <string>
#include <vector>

#include "conformance/report/baseline.h"
#include "fuzz/campaign.h"

namespace lockstep::fuzz {

template <typename T>
struct FromFile {
  std::string path;
  T content;
};

// Both throw an InputError for a shard that is missing, repeated, unfinished or from another run.

// The report has no groups yet. The baseline, if any, tells where --fail-fast would have stopped.
Report MergeReports(const std::vector<FromFile<Report>>& shards, const Baseline* baseline);
// The campaign has no `out`.
Campaign MergeCampaigns(const std::vector<FromFile<Campaign>>& shards);

// Merging runs no target, so each group takes over what a shard found out about one of its cases.
void AdoptExamples(const std::vector<FromFile<Report>>& shards, Report& merged);

}  // namespace lockstep::fuzz
