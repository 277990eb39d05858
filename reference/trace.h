// The values inside a kernel, for people who look for where theirs departs. See docs/failures.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::reference {

// The result of a quantized element before its rounding, as a code of y, or else that of a float
// LOGISTIC or TANH. Every operator but ADD and SUB traces it for each element.
inline constexpr std::string_view kExact = "exact";
// How far from that a FULLY_CONNECTED may be that sums in float32. Only that method traces it.
inline constexpr std::string_view kDoubt = "doubt";

class Trace {
 public:
  // One quantity's values in the order of computing: by batch row, then step, then element.
  struct Series {
    bool backward;
    std::string name;
    std::vector<long double> values;  // which holds any int64
  };

  // A step of a recurrent operator.
  struct Place {
    bool backward = false;
    int row = 0, steps_done = 0;
  };

  // One that is off keeps no values.
  explicit Trace(bool on = false) : on_(on) {}

  void BeginPart(bool backward) { place_.backward = backward; }
  void BeginStep(int row, int steps_done) { place_ = {place_.backward, row, steps_done}; }
  // Where there is no state, each element counts as a row.
  void BeginElement(int index) { BeginStep(index, 0); }
  // This step has no defined result.
  [[gnu::cold, gnu::noinline]] void NoteUndefined();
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
  // The first such step of each row that has one.
  const std::vector<Place>& undefined() const { return undefined_; }

 private:
  [[gnu::cold, gnu::noinline]] void Keep(std::string_view prefix, std::string_view suffix,
                                         long double value);

  bool on_;
  Place place_;
  std::vector<Place> undefined_;
  std::vector<Series> series_;
};

}  // namespace lockstep::reference
