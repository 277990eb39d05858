#include "conformance/targets/serial_line.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/file.h>
#include <termios.h>
#include <unistd.h>

#include <cmath>
#include <cstring>

#include "base/error.h"
#include "base/words.h"
#include "conformance/targets/process.h"

namespace lockstep {
namespace {

constexpr std::pair<int, speed_t> kSpeeds[] = {
    {9600, B9600},       {19200, B19200},     {38400, B38400},     {57600, B57600},
    {115200, B115200},   {230400, B230400},   {460800, B460800},   {500000, B500000},
    {921600, B921600},   {1000000, B1000000}, {1500000, B1500000}, {2000000, B2000000},
    {3000000, B3000000}, {4000000, B4000000}};
constexpr double kResetSeconds = 120, kReturnSeconds = 5;

std::pair<int, speed_t> SpeedNamed(std::string_view baud) try {
  std::vector<std::string> names;
  for (const auto& speed : kSpeeds) names.push_back(std::to_string(speed.first));
  return kSpeeds[Choose(baud, names)];
} catch (const InputError& error) {
  throw InputError(fmt::format("the baud rate {}", error.what()));
}

class SerialLine : public Line {
 public:
  SerialLine(std::string path, std::string_view baud, std::string reset_command)
      : path_(std::move(path)),
        reset_command_(std::move(reset_command)),
        speed_(SpeedNamed(baud).second) {
    seconds_per_byte = 10.0 / SpeedNamed(baud).first;
    may_hang_at_first = true;
    Open();
  }

  bool Transfer(std::span<const uint8_t>& output, Bytes& input, double seconds) override {
    pollfd port = {.fd = port_.get(),
                   .events = static_cast<short>(POLLIN | (output.empty() ? 0 : POLLOUT))};
    if (poll(&port, 1, static_cast<int>(std::ceil(std::max(seconds, 0.0) * 1000))) <= 0)
      return true;
    if (port.revents & POLLOUT)
      output = output.subspan(std::max<ssize_t>(write(port.fd, output.data(), output.size()), 0));
    if (port.revents == POLLOUT) return true;
    uint8_t bytes[4096];
    const ssize_t count = read(port.fd, bytes, sizeof bytes);
    if (count > 0) input.insert(input.end(), bytes, bytes + count);
    return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
  }

  bool Reset() override {
    if (reset_command_.empty()) return false;
    port_ = Descriptor();  // the command may need the port, and a USB device goes with the reset
    OutputOf("the reset command", {{"/bin/sh", "-c", reset_command_}}, kResetSeconds);
    const Deadline deadline = After(kReturnSeconds);
    while (access(path_.c_str(), W_OK) != 0 && After(0) < deadline) poll(nullptr, 0, 50);
    Open();
    return true;
  }

  std::string HowItEnded() override { return path_ + " was disconnected"; }

 private:
  void Open() {
    const auto require = [&](bool holds, const char* problem) {
      if (!holds)
        throw InputError(fmt::format("{}: {}", path_, problem ? problem : std::strerror(errno)));
    };
    port_ = Descriptor(open(path_.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
    require(port_.get() >= 0, nullptr);
    termios settings = {};
    require(tcgetattr(port_.get(), &settings) == 0, "is no serial port");
    require(flock(port_.get(), LOCK_EX | LOCK_NB) == 0, "is in use by another program");
    cfmakeraw(&settings);
    settings.c_iflag &= ~IXOFF;
    settings.c_cflag = (settings.c_cflag | CLOCAL | CREAD) & ~(CRTSCTS | CSTOPB | HUPCL);
    require(cfsetspeed(&settings, speed_) == 0 && tcsetattr(port_.get(), TCSANOW, &settings) == 0,
            nullptr);
    tcflush(port_.get(), TCIOFLUSH);
  }

  const std::string path_, reset_command_;
  const speed_t speed_;
  Descriptor port_;
};

}  // namespace

std::unique_ptr<Line> OpenSerialLine(const std::string& port, const std::string& reset_command) {
  const size_t at = port.rfind('@');
  return std::make_unique<SerialLine>(
      port.substr(0, at), at == port.npos ? "115200" : port.substr(at + 1), reset_command);
}

}  // namespace lockstep
