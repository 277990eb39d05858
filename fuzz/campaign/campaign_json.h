// A campaign as JSON, format 1. See docs/failures.md.
#pragma once

#include <string>

#include "fuzz/campaign/campaign.h"

namespace lockstep::fuzz {

std::string CampaignJson(const Campaign& campaign);

// What has to be known of a report, from `fuzz` or from `check`, before it is loaded.
struct Heading {
  bool is_campaign = false;
  std::string baseline;  // the file that a check was held against
};

// Both throw an InputError that names the file.
Campaign LoadCampaign(const std::string& path);
Heading ReadHeading(const std::string& path);

}  // namespace lockstep::fuzz
