#include "conformance/targets/serial_line.h"

#include <asm/termbits.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <charconv>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "conformance/targets/process.h"

namespace lockstep {
namespace {

constexpr double kResetSeconds = 120, kReturnSeconds = 10;

unsigned ParseBaud(std::string_view text) {
  unsigned baud = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), baud);
  if (error != std::errc() || end != text.end() || baud == 0)
    throw InputError(fmt::format("the baud rate '{}' is no whole number above 0", Printable(text)));
  return baud;
}

class SerialLine : public Line {
 public:
  SerialLine(std::string path, unsigned baud, std::string reset_command)
      : path_(std::move(path)), reset_command_(std::move(reset_command)), baud_(baud) {
    seconds_per_byte = 10.0 / baud;
    loses_bytes = may_hang_at_first = true;
    if (const std::string problem = Open(); !problem.empty()) throw InputError(problem);
  }

  State Transfer(std::span<const uint8_t>& output, Bytes& input, double seconds) override {
    if (port_.get() < 0) return State::kGone;
    pollfd port = {.fd = port_.get(),
                   .events = static_cast<short>(POLLIN | (output.empty() ? 0 : POLLOUT))};
    if (poll(&port, 1, static_cast<int>(std::ceil(std::max(seconds, 0.0) * 1000))) <= 0)
      return State::kOpen;
    if (port.revents & POLLOUT)
      output = output.subspan(std::max<ssize_t>(write(port.fd, output.data(), output.size()), 0));
    if (port.revents == POLLOUT) return State::kOpen;
    uint8_t bytes[4096];
    const ssize_t count = read(port.fd, bytes, sizeof bytes);
    if (count > 0) input.insert(input.end(), bytes, bytes + count);
    if (count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR))) return State::kOpen;
    return AwaitReturn().empty() ? State::kBack : State::kGone;
  }

  bool Reset() override {
    if (reset_command_.empty()) return false;
    port_ = Descriptor();  // the command may need the port
    OutputOf("the reset command", {{"/bin/sh", "-c", reset_command_}}, kResetSeconds);
    if (const std::string problem = AwaitReturn(); !problem.empty()) throw InputError(problem);
    return true;
  }

  std::string HowItEnded() override {
    return fmt::format("{} was disconnected, and did not come back within {} s", path_,
                       kReturnSeconds);
  }

 private:
  // Both return what went wrong, or nothing. A port that is new may not be ours to open at once.
  std::string AwaitReturn() {
    port_ = Descriptor();  // while it is open, the system would give the new port another name
    for (const Deadline deadline = After(kReturnSeconds);; poll(nullptr, 0, 20)) {
      if (std::string problem = Open(); problem.empty() || After(0) >= deadline) return problem;
    }
  }

  std::string Open() {
    const auto problem = [&](const char* cause) { return fmt::format("{}: {}", path_, cause); };
    Descriptor port(open(path_.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
    if (port.get() < 0) return problem(std::strerror(errno));
    termios2 settings = {};
    if (ioctl(port.get(), TCGETS2, &settings) != 0) return problem("is no serial port");
    if (flock(port.get(), LOCK_EX | LOCK_NB) != 0) return problem("is in use by another program");
    // Raw 8N1, at a rate that need not be a standard one.
    settings = {.c_cflag = BOTHER | CS8 | CLOCAL | CREAD, .c_ispeed = baud_, .c_ospeed = baud_};
    settings.c_cc[VMIN] = 1;
    if (ioctl(port.get(), TCSETS2, &settings) != 0) return problem(std::strerror(errno));
    ioctl(port.get(), TCFLSH, TCIOFLUSH);
    port_ = std::move(port);
    return "";
  }

  const std::string path_, reset_command_;
  const unsigned baud_;
  Descriptor port_;
};

}  // namespace

std::unique_ptr<Line> OpenSerialLine(const std::string& port, const std::string& reset_command) {
  const size_t at = port.rfind('@');
  return std::make_unique<SerialLine>(port.substr(0, at),
                                      ParseBaud(at == port.npos ? "115200" : port.substr(at + 1)),
                                      reset_command);
}

}  // namespace lockstep
