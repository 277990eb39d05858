#pragma once

#include "models/ops/model.h"

namespace lockstep {

enum class FileFormat : uint8_t { kTflite, kCircle };

// The converter gives an unquantized tensor an empty quantization table, and onert's loader needs
// one for int16. Exports keep the first release's bytes, and so have none on float32 tensors and on
// a 16x8 LSTM's intermediates.
enum class EmptyTables : uint8_t { kAsConverter, kAsExported };

// The version that TensorFlow's converter gives the operator. A runtime finds its kernel by it.
int ConverterVersion(const Model& model);

// A file with this one operator, valid or not. Tensors keep their indices.
Bytes WriteModel(const Model& model, FileFormat format = FileFormat::kTflite,
                 EmptyTables tables = EmptyTables::kAsConverter);

}  // namespace lockstep
