#pragma once

#include <chrono>
#include <mutex>

#include "conformance/judge/evidence.h"

namespace lockstep {

// Notices a target that crashes or hangs on case after case, which could go on for days. Any thread
// may use it.
class CrashStreak {
 public:
  void Note(const Verdict& verdict, const Traits& traits) {
    const std::scoped_lock lock(mutex_);
    if (verdict.status == Status::kCrash || verdict.status == Status::kTimeout) {
      if (streak_++ == 0) start_ = Clock::now();
      too_long_ |= streak_ >= kStreak && Clock::now() - start_ >= kTime;
    } else if (MetSituations(verdict, traits) || verdict.status == Status::kInconclusive) {
      streak_ = 0;
    }
  }

  bool is_too_long() const {
    const std::scoped_lock lock(mutex_);
    return too_long_;
  }

 private:
  using Clock = std::chrono::steady_clock;
  // Both, so that neither a few long hangs nor a short list of quick crashes is cut short.
  static constexpr int kStreak = 8;
  static constexpr auto kTime = std::chrono::seconds(10);

  mutable std::mutex mutex_;
  int streak_ = 0;
  Clock::time_point start_;
  bool too_long_ = false;
};

}  // namespace lockstep
