#include "conformance/targets/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"

namespace lockstep {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kErrorTailBytes = 2000, kKeptErrorBytes = 1 << 16;
constexpr size_t kChunkBytes = 1 << 16;

struct Ends {
  Descriptor ours, theirs;
};

Ends Checked(int result, const int (&ends)[2]) {
  if (result != 0) throw InputError(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Ends PipeFromChild() {
  int ends[2];
  return Checked(pipe2(ends, O_CLOEXEC), ends);
}

// A socket, because writing to one whose reader has died need not raise SIGPIPE.
Ends SocketToChild() {
  int ends[2];
  return Checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), ends);
}

std::vector<char*> Pointers(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> Environment(const std::vector<std::string>& changes) {
  std::vector<std::string> all = changes;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    const auto replaces = [&](const std::string& change) { return change.starts_with(name); };
    if (std::ranges::none_of(changes, replaces)) all.emplace_back(*entry);
  }
  return all;
}

// When one end of a pipe closes, the kernel signals the owner of the other. We hold both ends, so
// even SIGKILL to us kills the group. PR_SET_PDEATHSIG would miss the child's own children, and
// fire as soon as the thread that started it ends.
void KillGroupOnClose(const Descriptor& end, pid_t group) {
  fcntl(end.get(), F_SETOWN, -group);
  fcntl(end.get(), F_SETSIG, SIGKILL);
  fcntl(end.get(), F_SETFL, O_ASYNC);
}

// Not posix_spawn, because the child has to tie its own lifeline: we might be killed before we
// could.
pid_t Spawn(const CommandLine& command, int input, int output, int errors, const Ends& lifeline) {
  const std::vector<std::string> variables = Environment(command.environment);
  const std::vector<char*> arguments = Pointers(command.arguments),
                           environment = Pointers(variables);
  volatile int error = 0;
  const pid_t pid = vfork();
  if (pid == 0) {
    // In a session of its own, Ctrl-C cannot pass for a crash, and a password prompt fails at once.
    const pid_t group = setsid();
    KillGroupOnClose(lifeline.ours, group);
    KillGroupOnClose(lifeline.theirs, group);
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    execvpe(arguments[0], arguments.data(), environment.data());
    error = errno;
    _exit(127);
  }
  if (pid < 0) error = errno;
  if (error == 0) return pid;
  if (pid > 0) waitpid(pid, nullptr, 0);
  throw InputError(
      fmt::format("cannot run {}: {}", Printable(command.arguments[0]), std::strerror(error)));
}

int MillisecondsUntil(Deadline deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  return static_cast<int>(std::clamp<int64_t>(left.count(), 0, 100));
}

std::string SignalName(int signal) {
  const char* const name = sigabbrev_np(signal);
  return name ? fmt::format("SIG{}", name) : fmt::format("signal {}", signal);
}

std::string StatusText(int status) {
  if (WIFSIGNALED(status)) return "was killed by " + SignalName(WTERMSIG(status));
  const int code = WEXITSTATUS(status);
  if (code == 0) return "";
  const bool from_shell = code > 128 && code <= 128 + SIGSYS;
  return fmt::format(
      "exited with status {}{}", code,
      from_shell ? fmt::format(" (a shell's word for {})", SignalName(code - 128)) : "");
}

}  // namespace

bool IsOnPath(std::string_view program) {
  const char* const path = std::getenv("PATH");
  // The same default and the same reading of an empty entry as execvp's.
  const auto folders = Split(path ? path : "/bin:/usr/bin", ":", /*keep_empty=*/true);
  return std::ranges::any_of(folders, [&](std::string_view folder) {
    return access((std::filesystem::path(folder) / program).c_str(), X_OK) == 0;
  });
}

Deadline After(double seconds) {
  constexpr double kForever = 1e9;
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(
                            std::chrono::duration<double>(std::min(seconds, kForever)));
}

Process::Process(const CommandLine& command) {
  Ends input = SocketToChild();
  Ends output = PipeFromChild();
  Ends errors = PipeFromChild();
  Ends lifeline = PipeFromChild();
  pid_ = Spawn(command, input.theirs.get(), output.theirs.get(), errors.theirs.get(), lifeline);
  // The hard limit stays: ASan reads it and sets it again, and dies if it fell in between.
  rlimit no_core = {};
  getrlimit(RLIMIT_CORE, &no_core);
  no_core.rlim_cur = 0;
  prlimit(pid_, RLIMIT_CORE, &no_core, nullptr);
  fcntl(errors.ours.get(), F_SETFL, O_NONBLOCK);
  input_ = std::move(input.ours);
  output_ = std::move(output.ours);
  errors_ = std::move(errors.ours);
  lifeline_[0] = std::move(lifeline.ours);
  lifeline_[1] = std::move(lifeline.theirs);
}

Process::~Process() {
  if (pid_ != 0) Finish(Clock::now());
}

Process::Event Process::Pump(std::span<const uint8_t>& input, Bytes& output, Deadline deadline,
                             const std::function<bool()>& stop) {
  while (Clock::now() < deadline) {
    if (stop && stop()) return Event::kStopped;
    if (!input.empty()) {
      const ssize_t sent =
          send(input_.get(), input.data(), input.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent >= 0) {
        input = input.subspan(sent);
      } else if (errno != EAGAIN && errno != EINTR) {
        input = {};  // it has stopped reading; its stdout will tell why
      }
    }
    pollfd watched[] = {{.fd = output_.get(), .events = POLLIN},
                        {.fd = errors_.get(), .events = POLLIN},
                        {.fd = input.empty() ? -1 : input_.get(), .events = POLLOUT}};
    if (poll(watched, std::size(watched), MillisecondsUntil(deadline)) <= 0) continue;
    if (watched[1].revents) ReadErrors();
    if (!watched[0].revents) continue;
    uint8_t chunk[kChunkBytes];
    const ssize_t count = read(output_.get(), chunk, sizeof chunk);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return Event::kClosed;
    output.insert(output.end(), chunk, chunk + count);
    return Event::kOutput;
  }
  // A descendant may hold the pipe of a child that is long dead.
  return HasExited() ? Event::kClosed : Event::kTimedOut;
}

std::string Process::Finish(Deadline deadline) {
  input_ = Descriptor();
  while (!HasExited() && Clock::now() < deadline) {
    if (!ReadErrors()) poll(nullptr, 0, 1);
  }
  const bool exited = HasExited();
  kill(-pid_, SIGKILL);  // before the wait, while the group's number is still ours
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  ReadErrors();
  return exited ? StatusText(status) : "stopped answering and was killed";
}

std::string Process::TakeErrors() {
  std::string tail = std::exchange(error_tail_, {});
  if (tail.size() > kErrorTailBytes) tail.replace(0, tail.size() - kErrorTailBytes, "...");
  tail.erase(tail.find_last_not_of(" \r\n") + 1);
  return Printable(tail, /*keep_newlines=*/true);
}

bool Process::ReadErrors() {
  char chunk[kChunkBytes];
  const ssize_t count = read(errors_.get(), chunk, sizeof chunk);
  if (count == 0) errors_ = Descriptor();
  if (count <= 0) return false;
  static const bool show = std::getenv("LOCKSTEP_SHOW_PRINTS") != nullptr;
  if (show) std::fputs(Printable({chunk, chunk + count}, /*keep_newlines=*/true).c_str(), stderr);
  error_tail_.append(chunk, count);
  if (error_tail_.size() > 2 * kKeptErrorBytes)
    error_tail_.erase(0, error_tail_.size() - kKeptErrorBytes);
  return true;
}

bool Process::HasExited() const {
  siginfo_t info = {};
  return waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

bool WasEndedFromOutside(std::string_view ending) {
  return ending.find(SignalName(SIGKILL)) != ending.npos ||
         ending.find(SignalName(SIGTERM)) != ending.npos;
}

std::string OutputOf(std::string_view what, const CommandLine& command, double seconds,
                     std::span<const uint8_t> input) {
  Process process(command);
  const Deadline deadline = After(seconds);
  Bytes bytes;
  while (process.Pump(input, bytes, deadline) == Process::Event::kOutput) {
  }
  const std::string output(bytes.begin(), bytes.end()), ending = process.Finish(deadline);
  if (ending.empty()) return output;
  // Some programs explain on stdout, as Debian's venv does a missing python3-venv.
  throw InputError(fmt::format("{} {}\n{}{}", what, ending,
                               Printable(output, /*keep_newlines=*/true), process.TakeErrors()));
}

}  // namespace lockstep
