#include "conformance/worker/serve.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <thread>

#include "conformance/worker/port_server.h"
#include "models/base/error.h"

namespace lockstep {
namespace {

constexpr std::pair<int, const char*> kFatalSignals[] = {
    {SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGILL, "SIGILL"},
    {SIGFPE, "SIGFPE"},   {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"},
};

const BufferPool* pool_for_crashes = nullptr;

// Names the signal too, because ssh and adb do not pass it on.
void ReportCrash(int signal, siginfo_t* info, void* /*context*/) {
  const char* name = "";
  for (const auto& [number, text] : kFatalSignals) {
    if (number == signal) name = text;
  }
  char place[128];
  std::string_view where;
  if (signal == SIGSEGV && info->si_code > 0) {
    if (const GuardedBuffer* buffer = pool_for_crashes->Near(info->si_addr)) {
      where =
          buffer->Describe(static_cast<uint8_t*>(info->si_addr) - buffer->bytes().data(), place);
    } else if (reinterpret_cast<uintptr_t>(info->si_addr) < 4096) {
      where = "a null pointer";
    }
  }
  char line[192];
  const auto end =
      fmt::format_to_n(line, sizeof line, "{}{}{}\n", name, where.empty() ? "" : " at ", where);
  std::ignore = write(STDERR_FILENO, line, end.out - line);
  raise(signal);
}

void ReportCrashes(const BufferPool& pool) {
  if (kUnderAsan) return;  // it has a better report
  pool_for_crashes = &pool;
  static char stack[1 << 16];  // the crash may be an overflow of the ordinary one
  const stack_t alternate = {.ss_sp = stack, .ss_size = sizeof stack};
  sigaltstack(&alternate, nullptr);
  struct sigaction action = {};
  action.sa_sigaction = ReportCrash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
  for (const auto& [number, name] : kFatalSignals) sigaction(number, &action, nullptr);
}

// The host cannot kill a worker on another machine, so one that hangs must notice by itself that
// nobody listens any more.
void ExitWhenAbandoned(int output) {
  std::thread([output] {
    pollfd hangup = {.fd = output};
    while (poll(&hangup, 1, -1) < 0 && errno == EINTR) {
    }
    _exit(1);
  }).detach();
}

std::string OwnPath() {
  char path[4096];
  return {path,
          static_cast<size_t>(std::max<ssize_t>(readlink("/proc/self/exe", path, sizeof path), 0))};
}

// The host's streams, moved to where the port's own reads and prints do not reach them.
class Channel {
 public:
  Channel()
      : input_(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)),
        output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) {
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    ExitWhenAbandoned(output_);
  }

  // False at the end of the stream.
  bool Receive(Bytes& message) const {
    message.resize(wire::kHeaderBytes);
    if (!Transfer(read, input_, message.data(), message.size())) return false;
    message.resize(wire::MessageSize(message));
    return Transfer(read, input_, message.data() + wire::kHeaderBytes,
                    message.size() - wire::kHeaderBytes);
  }

  bool Send(const Bytes& message) const {
    return Transfer(write, output_, message.data(), message.size());
  }

 private:
  static bool Transfer(auto call, int descriptor, auto* bytes, size_t size) {
    for (size_t done = 0; done < size;) {
      const ssize_t count = call(descriptor, bytes + done, size - done);
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) return false;
      done += count;
    }
    return true;
  }

  int input_, output_;
};

}  // namespace

int Serve(const std::function<const lockstep_port*()>& get_port) try {
  if (isatty(STDIN_FILENO) || isatty(STDOUT_FILENO)) {
    throw InputError(
        "a worker needs pipes, not a terminal. Start it with `lockstep check --target "
        "exec:COMMAND`, and give ssh or adb the option -T.");
  }
  const rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);
  const Channel channel;
  const lockstep_port* const port = get_port();
  if (!port)
    throw InputError("lockstep_get_port returned NULL: this processor cannot run the port");

  PortServer server(*port);
  ReportCrashes(server.pool());
  Bytes request;
  bool connected = channel.Send(server.Greeting(OwnPath()));
  while (connected && channel.Receive(request)) connected = channel.Send(server.Respond(request));
  return 0;
} catch (const InputError& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}

}  // namespace lockstep
