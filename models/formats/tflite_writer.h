#pragma once

#include "models/ops/model.h"

namespace lockstep {

enum class FileFormat : uint8_t { kTflite, kCircle };

// A file with this one operator, valid or not. Tensors keep their indices.
Bytes WriteModel(const Model& model, FileFormat format = FileFormat::kTflite);

}  // namespace lockstep
