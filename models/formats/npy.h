// NumPy's .npy files.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/array.h"

namespace lockstep {

// The schema's other types that NumPy has. An Array can hold them, but its accessors cannot.
inline constexpr Type kBool{6}, kFloat64{10}, kUint64{12}, kUint32{15}, kUint16{16};

// NumPy's kind and size, such as "f4". Empty for a type that is not one of real numbers.
std::string_view NpyCode(Type type);
inline int NpyTypeSize(Type type) { return NpyCode(type)[1] - '0'; }

Bytes EncodeNpy(const Array& array);
// Takes either byte order and either memory order. Throws InputError.
Array DecodeAnyNpy(std::span<const uint8_t> file);
// The same, for the types that our operators take.
Array DecodeNpy(std::span<const uint8_t> file);

// As above, on files. Their errors name the file.
void WriteNpy(const std::string& path, const Array& array);
Array ReadNpy(const std::string& path);

}  // namespace lockstep
