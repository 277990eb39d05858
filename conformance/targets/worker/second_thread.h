// Runs one operator while the worker's own thread runs another.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>

namespace lockstep {

// It lasts as long as the worker and sleeps between uses. A busy machine runs a thread that wakes
// up at once, but has a new one, or one that yields, wait for its turn.
class SecondThread {
 public:
  ~SecondThread();

  // Has the thread call `repeated` again and again, from before `once` starts until it has ended.
  // Throws std::system_error if the thread cannot be started.
  void Repeat(const std::function<void()>& repeated, const std::function<void()>& once);

 private:
  enum class State : uint8_t { kIdle, kAsked, kRepeating, kStopping, kEnding };

  void Serve();
  void Enter(State state);
  void WaitWhile(State state);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<State> state_ = State::kIdle;
  const std::function<void()>* repeated_ = nullptr;
  std::thread thread_;
};

}  // namespace lockstep
