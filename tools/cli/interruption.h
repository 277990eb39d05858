#pragma once

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

namespace lockstep {

inline std::atomic<bool> interrupted = false;
inline bool Interrupted() { return interrupted; }

inline void OnSignal(int signal) {
  static std::atomic<int64_t> first_milliseconds = 0;
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  const int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
  int64_t first = 0;
  const bool is_first = first_milliseconds.compare_exchange_strong(first, now);
  interrupted = true;
  // `timeout` signals the process and then its group, which is one request and not two.
  if (is_first || now - first < 500) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// From now on the first Ctrl-C, SIGTERM or hang-up asks the command to end in good order. A later
// one ends it at once.
inline void CatchSignals() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, OnSignal);
  // Unless `nohup` has turned it off.
  if (std::signal(SIGHUP, OnSignal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
}

}  // namespace lockstep
