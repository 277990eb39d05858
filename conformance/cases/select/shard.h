// One of the equal parts into which a run is divided among machines.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lockstep {

struct Shard {
  int index = 1;  // from 1
  int count = 1;

  // "I/N". Throws InputError.
  static Shard Parse(std::string_view text);
  std::string Text() const;
  bool Holds(int64_t position) const { return position % count == index - 1; }
};

}  // namespace lockstep
