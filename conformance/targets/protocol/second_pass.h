#pragma once

#include <string_view>

#include "models/ops/case.h"

namespace lockstep {

// How the second pass differs from the first, for a message.
constexpr std::string_view SecondPassText(Host host, bool two_threads = false) {
  switch (host) {
    case Host::kPlain:
      return "after a fresh load";
    case Host::kStrict:
      return "with other garbage on the stack, and its operands aligned unlike each other";
    case Host::kTwin:
    case Host::kDecoy:
      return two_threads ? "with another operator running on a second thread (a race may need "
                           "several replays)"
                         : "with another operator prepared and called in between";
    case Host::kArena:
      return "with its tensors end to end at fixed addresses, and equal ones shared";
    case Host::kMoving:
      return "with its state and scratch memory moved before each call, and its operands aligned "
             "unlike each other";
  }
}

}  // namespace lockstep
