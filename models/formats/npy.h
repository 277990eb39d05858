// NumPy's .npy files, for the element types that our operators take.
#pragma once

#include <span>
#include <string>

#include "models/base/array.h"

namespace lockstep {

Bytes EncodeNpy(const Array& array);
// Takes either byte order and either memory order. Throws InputError.
Array DecodeNpy(std::span<const uint8_t> file);

// As above, on files. Their errors name the file.
void WriteNpy(const std::string& path, const Array& array);
Array ReadNpy(const std::string& path);

}  // namespace lockstep
