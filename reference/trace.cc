#include "reference/trace.h"

namespace lockstep::reference {

void Trace::NoteUndefined() {
  const bool known = !undefined_.empty() && undefined_.back().backward == place_.backward &&
                     undefined_.back().row == place_.row;
  if (!known) undefined_.push_back(place_);
}

void Trace::Keep(std::string_view prefix, std::string_view suffix, long double value) {
  const std::string name = std::string(prefix).append(suffix);
  for (Series& series : series_) {
    if (series.backward == place_.backward && series.name == name)
      return series.values.push_back(value);
  }
  series_.push_back({place_.backward, name, {value}});
}

}  // namespace lockstep::reference
