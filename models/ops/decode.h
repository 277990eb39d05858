// From a model to the view that kernels get.
#pragma once

#include <span>

#include "models/ops/model.h"
#include "models/port/lockstep_port.h"

namespace lockstep {

// `data` has a pointer, possibly null, for each tensor. The model must be valid and its output's
// shape up to date. `derived` is left null.
lockstep_op Decode(const Model& model, std::span<void* const> data);

}  // namespace lockstep
