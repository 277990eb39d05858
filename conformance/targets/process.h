// A child process that cannot outlive this one.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/array.h"
#include "base/descriptor.h"

namespace lockstep {

struct CommandLine {
  std::vector<std::string> arguments;    // the first is looked up in PATH
  std::vector<std::string> environment;  // "NAME=value", on top of ours
};

bool IsOnPath(std::string_view program);

using Deadline = std::chrono::steady_clock::time_point;
Deadline After(double seconds);

// The child and its descendants form a process group, which is killed when this object goes or
// this process dies, in whatever way.
class Process {
 public:
  enum class Event : uint8_t { kOutput, kClosed, kTimedOut, kStopped };

  // Throws InputError if the program cannot be run.
  explicit Process(const CommandLine& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Feeds its stdin from the front of `input` until something comes from its stdout, and appends
  // that to `output`. `stop`, if set, is asked ten times a second.
  Event Pump(std::span<const uint8_t>& input, Bytes& output, Deadline deadline,
             const std::function<bool()>& stop = nullptr);

  // Closes its stdin and lets it exit until the deadline. Returns how it ended, such as "was killed
  // by SIGSEGV", or nothing for exit status 0.
  std::string Finish(Deadline deadline);

  // The end of what it wrote to stderr since the last call, made printable.
  std::string TakeErrors();
  // More of the same, as it came.
  std::string_view errors() const { return error_tail_; }

 private:
  bool ReadErrors();
  bool HasExited() const;

  pid_t pid_ = 0;
  Descriptor input_, output_, errors_;
  Descriptor lifeline_[2];
  std::string error_tail_;
};

// Whether an ending, in the words of Process::Finish, is one that no bug brings about: a signal
// that an administrator, a scheduler or a system with no memory left sends.
bool WasEndedFromOutside(std::string_view ending);

// Runs a command to its end and returns its stdout. If it fails or takes longer, throws an
// InputError that starts with `what`.
std::string OutputOf(std::string_view what, const CommandLine& command, double seconds,
                     std::span<const uint8_t> input = {});

}  // namespace lockstep
