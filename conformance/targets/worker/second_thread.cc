#include "conformance/targets/worker/second_thread.h"

#include <pthread.h>
#include <sched.h>

#include <memory>

namespace lockstep {
namespace {

// Two threads on one processor take turns, and so hardly ever race. If there is no other, the
// system refuses and nothing changes.
void KeepOffThisProcessor(std::thread& thread) {
  cpu_set_t others = {};
  sched_getaffinity(0, sizeof others, &others);
  CPU_CLR(sched_getcpu(), &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
}

}  // namespace

SecondThread::~SecondThread() {
  Enter(State::kEnding);
  if (thread_.joinable()) thread_.join();
}

void SecondThread::Repeat(const std::function<void()>& repeated,
                          const std::function<void()>& once) {
  if (!thread_.joinable()) thread_ = std::thread([this] { Serve(); });
  KeepOffThisProcessor(thread_);
  repeated_ = &repeated;
  const auto stop = [](SecondThread* self) {
    self->Enter(State::kStopping);
    self->WaitWhile(State::kStopping);
  };
  Enter(State::kAsked);
  WaitWhile(State::kAsked);
  const std::unique_ptr<SecondThread, decltype(stop)> even_if_it_throws(this);
  once();
}

void SecondThread::Serve() {
  for (WaitWhile(State::kIdle); state_ != State::kEnding; WaitWhile(State::kIdle)) {
    for (Enter(State::kRepeating); state_ == State::kRepeating;) (*repeated_)();
    Enter(State::kIdle);
  }
}

void SecondThread::Enter(State state) {
  std::unique_lock lock(mutex_);
  state_ = state;
  lock.unlock();
  changed_.notify_all();
}

void SecondThread::WaitWhile(State state) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return state_ != state; });
}

}  // namespace lockstep
