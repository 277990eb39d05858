// Varies the cases of one code path, and learns which changes lead off it.
#pragma once

#include <array>
#include <bitset>

#include "base/random.h"
#include "conformance/explore/pair_counts.h"

namespace lockstep {

// A recipe's words, and then its KernelSizes.
inline constexpr size_t kKnobs = 64;
using Knobs = std::bitset<kKnobs>;

struct Varied {
  Recipe recipe;  // it may have a problem
  Knobs turned;
};

class Variation {
 public:
  // Of a few tries, the one with the newest pairs of choices.
  Varied Of(const Recipe& parent, bool sizes_too, Random& random);
  void Note(const Knobs& turned, bool stayed);

 private:
  struct Record {
    double rate() const { return (stayed + 1.0) / (tried + 1); }

    int tried = 0, stayed = 0;
  };

  Varied Try(const Recipe& parent, bool sizes_too, Random& random) const;

  Record all_;
  std::array<Record, kKnobs> by_knob_;
  PairCounts pairs_{/*bits=*/12};
};

}  // namespace lockstep
