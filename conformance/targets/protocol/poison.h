// What a worker leaves in memory that a port must write before it reads.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lockstep::wire {

inline constexpr int kPasses = 2;

// Both are NaN as float32 and as float16. They share no byte, so an integer that is never written
// differs between the passes, whatever its right value.
inline constexpr uint32_t kPoison[kPasses] = {0xffffffff, 0x7fe57e5a};

// The byte of a repeated little-endian word at an offset from a buffer's start.
constexpr uint8_t PatternByte(uint32_t word, size_t offset) {
  return static_cast<uint8_t>(word >> (offset % 4 * 8));
}

}  // namespace lockstep::wire
