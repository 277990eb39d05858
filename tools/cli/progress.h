#pragma once

#include <chrono>
#include <string>

namespace lockstep {

// On a terminal, one line on stderr that rewrites itself and goes away at the end. In a log, a line
// now and then, down to one a minute.
class ProgressLine {
 public:
  explicit ProgressLine(double first_log_seconds = 10);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { Clear(); }

  double seconds() const;
  // Whether it is time for the next Show. A terminal shows a text at any time.
  bool Due() const { return seconds() >= next_; }
  void Show(const std::string& text);
  void Clear();

 private:
  const bool terminal_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double next_;
  bool shown_ = false;
};

}  // namespace lockstep
