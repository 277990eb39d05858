#include "conformance/targets/worker/channel.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <thread>

#include "base/error.h"
#include "conformance/targets/protocol/message.h"

namespace lockstep {
namespace {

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

bool Transfer(auto call, int descriptor, auto* bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = call(descriptor, bytes + done, size - done);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

}  // namespace

Channel::Channel()
    : input_(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)),
      output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) {
  if (isatty(STDIN_FILENO) || isatty(STDOUT_FILENO)) {
    throw InputError(
        "a worker needs pipes, not a terminal. Start it with `lockstep check --target "
        "exec:COMMAND`, and give ssh or adb the option -T.");
  }
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  ExitWhenAbandoned(output_);
}

bool Channel::Receive(Bytes& message) const {
  message.resize(wire::kHeaderBytes);
  if (!Transfer(read, input_, message.data(), message.size())) return false;
  message.resize(wire::MessageSize(message));
  return Transfer(read, input_, message.data() + wire::kHeaderBytes,
                  message.size() - wire::kHeaderBytes);
}

bool Channel::Send(const Bytes& message) const {
  return Transfer(write, output_, message.data(), message.size());
}

}  // namespace lockstep
