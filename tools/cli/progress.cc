#include "tools/cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "base/text.h"

namespace lockstep {

constexpr double kRefreshSeconds = 0.1;

ProgressLine::ProgressLine(double first_log_seconds)
    : terminal_(isatty(STDERR_FILENO)), next_(terminal_ ? kRefreshSeconds : first_log_seconds) {}

double ProgressLine::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void ProgressLine::Show(const std::string& text) {
  if (!terminal_ && !Due()) return;
  const double now = seconds();
  const std::string line = fmt::format("{:.0f} s, {}", now, text);
  next_ = now + (terminal_ ? kRefreshSeconds : std::min(now, 60.0));
  if (!terminal_) return Say(line);
  std::fprintf(stderr, "\r%s\x1b[K", line.c_str());
  shown_ = true;
}

void ProgressLine::Clear() {
  if (std::exchange(shown_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace lockstep
