#pragma once

#include <span>

#include "models/ops/model.h"

namespace lockstep {

// Reads a .tflite or .circle file that holds one operator; the inverse of WriteModel.
// Tensors keep their indices. Throws InputError.
Model ReadSingleOperator(std::span<const uint8_t> file);

}  // namespace lockstep
