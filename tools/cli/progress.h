#pragma once

#include <chrono>
#include <string>

namespace lockstep {

// One line on stderr that rewrites itself and goes away at the end. Silent unless on a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { Clear(); }

  // Whether it is time for the next Show.
  bool Due() const;
  void Show(const std::string& text);
  void Clear();

 private:
  bool terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point last_;
};

}  // namespace lockstep
