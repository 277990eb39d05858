// Runs a campaign on the targets of a pool, and keeps its folder up to date.
#pragma once

#include <functional>
#include <string>

#include "conformance/run/shrink/suspects.h"
#include "conformance/run/target_pool.h"
#include "fuzz/campaign/campaign.h"

namespace lockstep::fuzz {

// Called by one thread at a time, but for `interrupted`.
struct CampaignHooks {
  std::function<bool()> interrupted;
  std::function<void(const std::string&)> note;
  // `new_cases` are those since this process started.
  std::function<void(const Results&, int64_t new_cases)> progress;
};

// `request` has no results yet. The campaign resumes from its file in `request.out` unless that has
// nothing left to do or is about another build of a target. It throws InputError only before the
// first case; later, that becomes its `trouble`.
Campaign RunCampaign(Campaign request, TargetPool& pool, Suspects& suspects,
                     const CampaignHooks& hooks);

}  // namespace lockstep::fuzz
