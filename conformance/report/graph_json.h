// The parts of a report's JSON that tell of a whole model's run. See docs/commands.md.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "conformance/judge/graph_account.h"

namespace lockstep {

nlohmann::json AccountJson(const GraphAccount& account);
GraphAccount ReadAccount(const nlohmann::json& json);

nlohmann::json LimitsJson(const std::vector<AtLimits>& limits);
std::vector<AtLimits> ReadLimits(const nlohmann::json& json);

}  // namespace lockstep
