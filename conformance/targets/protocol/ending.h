#pragma once

#include <cstdint>
#include <string_view>

namespace lockstep {

// How a case ended. Only kCompleted leaves outputs to judge.
enum class Ending : uint8_t {
  kCompleted,
  kDeclined,    // "unsupported"
  kError,       // any other refusal or exception
  kStrayWrite,  // a write outside the output, the state and the workspace
  kInputChanged,
  kNotRepeatable,  // the same calls on a freshly loaded model gave other bits
  kCrashed,        // the worker died or exited
  kTimedOut,
  kClobbered,  // a call changed a callee-saved register or the floating-point mode
  kTooLarge,   // for a device's arena, so it was not run
};

// Starts each line of a stack in the message of a crash.
inline constexpr std::string_view kFrameStart = "  in ";

}  // namespace lockstep
