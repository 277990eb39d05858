#pragma once

#include <algorithm>
#include <array>

#include "models/ops/mode.h"

namespace lockstep::faults {

// std::bitset is not constexpr before C++23.
struct ModeSet {
  static constexpr ModeSet Where(auto holds) {
    ModeSet set;
    for (const ModeInfo& info : kModes) set.members[info.mode] = holds(info.mode);
    return set;
  }

  constexpr bool Has(Mode mode) const { return members[mode]; }
  constexpr int Count() const { return static_cast<int>(std::ranges::count(members, true)); }

  constexpr ModeSet operator~() const {
    return Where([&](Mode mode) { return !Has(mode); });
  }
  constexpr ModeSet operator&(const ModeSet& other) const {
    return Where([&](Mode mode) { return Has(mode) && other.Has(mode); });
  }
  constexpr ModeSet operator|(const ModeSet& other) const { return ~(~*this & ~other); }

  std::array<bool, kModeCount> members = {};
};

constexpr ModeSet ModesOf(Op op) {
  return ModeSet::Where([=](Mode mode) { return OpOf(mode) == op; });
}

constexpr ModeSet Only(Mode one) {
  return ModeSet::Where([=](Mode mode) { return mode == one; });
}

}  // namespace lockstep::faults
