// The values inside a kernel, for people who look for where theirs departs. See docs/explain.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::reference {

class Trace {
 public:
  // One quantity's values in the order of computing: by batch row, then step, then element.
  struct Series {
    bool backward;
    std::string name;
    std::vector<long double> values;  // which holds any int64
  };

  // One that is off keeps nothing.
  explicit Trace(bool on = false) : on_(on) {}

  void BeginPart(bool backward) { backward_ = backward; }
  template <typename T>
  T Add(std::string_view name, T value) {
    if (on_) Keep("", name, static_cast<long double>(value));
    return value;
  }
  // Named after the gate's letter, as in "f_argument".
  template <typename T>
  T Add(int gate, std::string_view suffix, T value) {
    if (on_) Keep({&"ifgo"[gate], 1}, suffix, static_cast<long double>(value));
    return value;
  }

  const std::vector<Series>& series() const { return series_; }

 private:
  void Keep(std::string_view prefix, std::string_view suffix, long double value);

  bool on_, backward_ = false;
  std::vector<Series> series_;
};

}  // namespace lockstep::reference
