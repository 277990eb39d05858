#include "reference/trace.h"

namespace lockstep::reference {

void Trace::Keep(std::string_view prefix, std::string_view suffix, long double value) {
  const std::string name = std::string(prefix).append(suffix);
  for (Series& series : series_) {
    if (series.backward == backward_ && series.name == name) return series.values.push_back(value);
  }
  series_.push_back({backward_, name, {value}});
}

}  // namespace lockstep::reference
