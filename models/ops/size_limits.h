// Input past these sizes is refused before anything large is allocated.
#pragma once

#include <cstdint>

#include "models/lockstep_port.h"

namespace lockstep {

inline constexpr int kMaxRank = LOCKSTEP_MAX_RANK;
inline constexpr int64_t kMaxTensorElements = int64_t{1} << 26;
inline constexpr int64_t kMaxCaseElements = int64_t{1} << 28;  // over all tensors and calls
inline constexpr int64_t kMaxCaseProducts = int64_t{1} << 35;  // multiply-adds over all calls
// At most this many 8-bit products always sum within 32 bits.
inline constexpr int kMaxRowWidth = 1 << 16;
inline constexpr int kMaxCalls = 1024;
inline constexpr int kMaxRecipeLength = 4096;

}  // namespace lockstep
