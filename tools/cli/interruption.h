#pragma once

#include <atomic>
#include <csignal>

namespace lockstep {

inline std::atomic<bool> interrupted = false;
inline bool Interrupted() { return interrupted; }

// From now on the first Ctrl-C or SIGTERM asks the command to end in good order. A second ends it
// at once.
inline void CatchSignals() {
  struct sigaction action = {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

}  // namespace lockstep
