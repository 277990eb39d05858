// A campaign as a report, which every format of `check` can show.
#pragma once

#include <map>
#include <string>

#include "fuzz/campaign/campaign.h"

namespace lockstep::fuzz {

// "12000 cases, 501 of 540 situations, 2 findings"
std::string ProgressText(const Results& results);

// Each finding is a group of one case. `folders` has their paths by FolderName, as far as known.
Report CampaignReport(const Campaign& campaign, const std::map<std::string, std::string>& folders);

}  // namespace lockstep::fuzz
