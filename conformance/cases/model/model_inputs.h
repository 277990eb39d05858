// Generated inputs for a model file, and for an operator that was cut from one.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/random.h"
#include "models/ops/case.h"
#include "models/saved/given_stream.h"

namespace lockstep {

// What these give is part of a case's name, so a better pattern needs a new enumerator.
enum class ModelInputs : uint8_t {
  kTypical,   // about 1 in size, or near the zero point
  kWide,      // all of the quantized range, and past every activation's bounds
  kExtremes,  // the ends of that range and zeros, among other values
  kResized,   // other sizes for the unknown dimensions at every call
};
inline constexpr std::string_view kModelInputNames[] = {"typical", "wide", "extremes", "resized"};

// Whether a call can give a fed tensor another shape.
bool IsResizable(const Model& model);

// The model must be valid. Later calls carry the state of earlier ones.
std::vector<Call> GenerateCalls(const Model& model, ModelInputs inputs, const Random& random);

// For a whole model, in its stored shapes. Typical and wide frames take turns. Throws InputError.
Stream GenerateStream(std::span<const uint8_t> model, const std::vector<Carry>& carries,
                      const Random& random);

}  // namespace lockstep
