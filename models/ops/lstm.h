#pragma once

#include "models/ops/model.h"

namespace lockstep::lstm_input {

// Positions among the inputs.
inline constexpr int kX = 0, kProjection = 16, kProjectionBias = 17, kH = 18, kC = 19;
inline constexpr int kShortCount = 20, kCount = 24;
inline constexpr int kHiddenIntermediate = 4, kIntermediateCount = 5;
// These are indexed by gate, from LOCKSTEP_INPUT_GATE.
inline constexpr int kW[] = {1, 2, 3, 4};
inline constexpr int kR[] = {5, 6, 7, 8};
inline constexpr int kPeephole[] = {9, 10, kAbsent, 11};
inline constexpr int kBias[] = {12, 13, 14, 15};
inline constexpr int kNorm[] = {20, 21, 22, 23};

}  // namespace lockstep::lstm_input
