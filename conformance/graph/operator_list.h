// What the tapped run of a model has shown of each operator, and who ran it.
#pragma once

#include <string>
#include <vector>

#include "conformance/graph/trial.h"

namespace lockstep {

// As GraphAccount::operators.
std::vector<OperatorAccount> ListOperators(const Trial& trial, const Layers& layers);

// Why some recurrent layer says too little of the target, or nothing.
std::string GapInLayers(const Trial& trial, const Layers& layers);

}  // namespace lockstep
