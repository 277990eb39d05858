// The host's end of the link to a runner: it sends each frame until the answer comes.
#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "conformance/firmware/frames.h"

namespace lockstep {

// What carries the bytes: a serial port, or a simulator's streams.
class Line {
 public:
  // A USB port goes at a reset, and comes back.
  enum class State : uint8_t { kOpen, kBack, kGone };

  virtual ~Line() = default;

  // Sends from the front of `output`, and appends to `input` as soon as something comes, or else
  // returns after that long.
  virtual State Transfer(std::span<const uint8_t>& output, Bytes& input, double seconds) = 0;
  // Starts the device anew. Returns false if there is no way to.
  virtual bool Reset() = 0;
  // How the other end has gone, such as "the simulator exited with status 1".
  virtual std::string HowItEnded() = 0;

  double seconds_per_byte = 0;
  bool loses_bytes = false;
  bool may_hang_at_first = false;  // since the device outlives a run
};

class Link {
 public:
  enum class End : uint8_t { kAnswered, kRestarted, kSilent, kClosed };
  struct Answer {
    End end = End::kAnswered;
    Bytes bytes;
    bool all_sent = false;  // so that the port may have been called
    uint32_t traffic = 0;   // bytes in both directions, without repetitions
  };

  // The line outlives it. Once `stop` holds, a wait throws Stopped.
  Link(Line& line, std::function<bool()> stop) : line_(line), stop_(std::move(stop)) {}

  // `kind` is LOCKSTEP_HELLO or LOCKSTEP_BEGIN. The limit of time is for each frame, so a slow line
  // is never taken for a hang. Throws InputError for an answer of more than `most_bytes`.
  Answer Ask(uint8_t kind, std::span<const uint8_t> program, size_t most_bytes, double seconds);

  // What the device has printed since the last call, made printable.
  std::string TakePrints();

 private:
  double UsualPatience() const;
  std::optional<Frame> Exchange(const Frame& frame, double seconds, Answer& answer);

  Line& line_;
  const std::function<bool()> stop_;
  FrameReader reader_;
  uint8_t serial_ = 0;
  double patience_ = INFINITY;  // seconds before a frame is first sent again
};

}  // namespace lockstep
