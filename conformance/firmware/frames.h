// The frames of lockstep_wire.h, on the host.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/array.h"

namespace lockstep {

struct Frame {
  uint8_t kind = 0, serial = 0;
  Bytes payload;
};

Bytes Encode(const Frame& frame);

// Finds a device's frames among whatever else is on the line.
class FrameReader {
 public:
  // Returns those that these bytes complete.
  std::vector<Frame> Read(std::span<const uint8_t> bytes);
  // The end of what was no frame, since the last call.
  std::string TakeNoise();

 private:
  Bytes unfinished_;  // since the last mark
  std::string noise_;
};

}  // namespace lockstep
