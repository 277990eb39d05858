// Coverage: the decisions in the arithmetic that a case came across.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "models/lockstep_port.h"

namespace lockstep {

// A place in the arithmetic.
enum class Site : uint8_t {
  kOperand,
  kScales,
  kA,
  kB,
  kSum,
  kActivation,
  kWeight,
  kXRow,
  kHRow,
  kMRow,
  kZeroPoint,
  kWProduct,
  kRProduct,
  kPeephole,
  kGate,
  kVariance,
  kNorm,
  kNormWeight,
  kNormOutput,
  kSigmoid,
  kTanh,
  kForget,
  kUpdate,
  kCell,
  kCellClip,
  kHidden,
  kProjection,
  kProjClip,
  kCount,
};

// What can happen there. These are bits, so that a list of them is one number.
enum Event : uint32_t {
  kTiePositive = 1 << 0,
  kTieNegative = 1 << 1,
  kProductTiePositive = 1 << 2,  // the first of the two roundings in `rescale`
  kProductTieNegative = 1 << 3,
  kAbove = 1 << 4,  // a range, so that it saturates, clips or wraps
  kBelow = 1 << 5,
  kFarAbove = 1 << 6,  // so far that a narrower intermediate would overflow
  kFarBelow = 1 << 7,
  kMax = 1 << 8,
  kMin = 1 << 9,
  kZero = 1 << 10,
  kPositive = 1 << 11,
  kNegative = 1 << 12,
  kTiny = 1 << 13,
  kInfinite = 1 << 14,
  kNan = 1 << 15,
  kEqual = 1 << 16,
  kExtreme = 1 << 17,
  kLongRun = 1 << 18,
  kOverflow = 1 << 19,  // of 32 bits, where the result is not defined
  kHuge = 1 << 20,      // a rescaled value past 2^30, or an activation's argument past 2^13
  kLastEvent = kHuge,
};

class Situations {
 public:
  void Note(Site site, uint32_t events) { events_[static_cast<int>(site)] |= events; }
  // With no branch, since on random values a processor cannot foresee it.
  void NoteIf(bool happened, Site site, Event event) { Note(site, event & -uint32_t{happened}); }
  // Notes on which side of a range the value lies, if it is outside.
  template <typename T>
  void NoteOutside(Site site, T value, T low, T high) {
    Note(site, (value > high) * kAbove | (value < low) * kBelow);
  }

  bool Has(Site site, Event event) const { return events_[static_cast<int>(site)] & event; }
  bool HasAnywhere(Event event) const;
  Situations& operator|=(const Situations& other);

  // Such as "cell-clip/above".
  std::vector<std::string> Names() const;

 private:
  std::array<uint32_t, static_cast<int>(Site::kCount)> events_ = {};
};

// What a suite has to reach in a mode.
Situations RequiredSituations(lockstep_mode mode);

}  // namespace lockstep
