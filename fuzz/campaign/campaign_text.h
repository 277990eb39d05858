// A campaign for a person at a terminal.
#pragma once

#include <functional>
#include <string>

#include "fuzz/campaign/campaign.h"

namespace lockstep::fuzz {

// "avx2: lstm int8 peephole: off by one"
std::string Headline(const Finding& finding);

// "12000 cases, 501 of 540 situations, 2 findings"
std::string ProgressText(const Results& results);

// The findings, each target's counts and a last line with the outcome. `folder_of` gives a
// finding's path, or nothing. `program` is how the user starts Lockstep.
std::string CampaignText(const Campaign& campaign, const std::string& program,
                         const std::function<std::string(const Finding&)>& folder_of);

}  // namespace lockstep::fuzz
