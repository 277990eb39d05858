#include "tools/cli/progress.h"

#include <unistd.h>

#include <cstdio>

namespace lockstep {

using Clock = std::chrono::steady_clock;

ProgressLine::ProgressLine() : terminal_(isatty(STDERR_FILENO)), last_(Clock::now()) {}

bool ProgressLine::Due() const {
  return terminal_ && Clock::now() - last_ > std::chrono::milliseconds(100);
}

void ProgressLine::Show(const std::string& text) {
  if (!terminal_) return;
  std::fprintf(stderr, "\r%s\x1b[K", text.c_str());
  shown_ = true;
  last_ = Clock::now();
}

void ProgressLine::Clear() {
  if (shown_) Show("");
  shown_ = false;
}

}  // namespace lockstep
