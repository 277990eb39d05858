#include <fmt/core.h>

#include "base/words.h"
#include "faults/fault.h"

namespace lockstep::faults {

Planted Planted::Parse(std::string_view text) {
  Planted planted;
  for (const std::string_view part : Split(text, "+", /*keep_empty=*/true)) {
    const std::string word = Folded(part);
    const Hardware* const hardware = std::ranges::find(kHardware, word, &Hardware::profile);
    if (planted.faults.empty() || (word != "hidden" && hardware == std::end(kHardware))) {
      planted.faults.push_back(&FindFault(part));
    } else if (word == "hidden") {
      planted.hidden_state = true;
    } else {
      planted.hardware = hardware;
    }
  }
  if (planted.faults.size() > kMaxPlanted)
    throw InputError(fmt::format("at most {} faults can be planted at once", kMaxPlanted));
  return planted;
}

std::string Planted::Text() const {
  std::vector<std::string_view> words;
  for (const Fault* fault : faults) words.push_back(fault->name);
  if (hidden_state) words.emplace_back("hidden");
  if (hardware != kHardware) words.push_back(hardware->profile);
  return Join(words, "+");
}

}  // namespace lockstep::faults
