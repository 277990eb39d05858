// The rounding steps of the integer kernels. Each notes the situations that it meets at its site.
#pragma once

#include <cmath>
#include <limits>

#include "reference/fixed_point.h"
#include "reference/situations.h"
#include "reference/trace.h"

namespace lockstep::reference {

inline constexpr double kGateProductScale = 0x1p-30;  // Q0.15 times Q0.15 is Q0.30

inline int Log2(float scale) { return static_cast<int>(std::lround(std::log2(scale))); }

inline int32_t ClipCode(float clip, float scale, float max) {
  return static_cast<int32_t>(std::min(clip / scale, max));
}

enum class Ties : uint8_t { kAway, kUp };

class IntegerMath {
 public:
  IntegerMath(bool single_rounding, Situations& seen, Trace& trace)
      : single_rounding_(single_rounding), seen_(seen), trace_(trace) {}

  // x times the ratio, for an x of 32 bits.
  [[gnu::always_inline]] int64_t Rescale(Site site, int64_t x, Multiplier ratio,
                                         Ties ties = Ties::kAway) const {
    const int left = std::clamp(ratio.shift, 0, 31);
    const int right = std::max(-ratio.shift, 0);
    const int64_t shifted = In32Bits(site, In32Bits(site, x) * Pow2(left));
    if (single_rounding_) return Up(site, shifted * ratio.multiplier, 31 + right);
    NoteTie(site, shifted * ratio.multiplier, 31, kProductTiePositive, kProductTieNegative);
    return Shift(site, Mul32(shifted, ratio.multiplier), right, ties);
  }

  // The same for an x of 48 bits, with the ratio cut from Q0.31 to Q0.15.
  int64_t Rescale64(Site site, int64_t x, Multiplier ratio) const {
    if (x != reference::Saturate(x, 48) || ratio.shift >= 8) return Overflow(site);
    const int64_t fraction = std::min<int64_t>(ShiftUp(ratio.multiplier, 16), 32767);
    return In32Bits(site, Up(site, x * fraction, 15 - ratio.shift));
  }

  int64_t Up(Site site, int64_t x, int n) const {
    NoteTie(site, x, n, kTiePositive, kTieNegative);
    return ShiftUp(x, n);
  }

  int64_t Away(Site site, int64_t x, int n) const {
    NoteTie(site, x, n, kTiePositive, kTieNegative);
    return ShiftAway(x, n);
  }

  int64_t Shift(Site site, int64_t x, int n, Ties ties) const {
    return ties == Ties::kUp ? Up(site, x, n) : Away(site, x, n);
  }

  int64_t Clamp(Site site, int64_t x, int64_t low, int64_t high) const {
    seen_.NoteOutside(site, x, low, high);
    return std::min(std::max(x, low), high);
  }

  int64_t Saturate(Site site, int64_t x, int bits) const {
    return Clamp(site, x, -Pow2(bits - 1), Pow2(bits - 1) - 1);
  }

  // Saturates a result. It is far out near where a kernel that narrows in two steps would wrap.
  template <typename T>
  int64_t Narrow(Site site, int64_t x) const {
    const int64_t far = sizeof(T) == 1 ? Pow2(15) - 256 : Pow2(23);
    seen_.NoteIf(std::abs(x) >= far, site, x > 0 ? kFarAbove : kFarBelow);
    return Clamp(site, x, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
  }

  // `bits` is the result modulo 2^64, and `rough` the same without wrapping, as a double.
  template <typename T>
  T Wrap(Site site, uint64_t bits, double rough) const {
    const auto wrapped = static_cast<T>(bits);
    const double lost = std::fabs(rough - static_cast<double>(wrapped));
    seen_.NoteIf(lost > static_cast<double>(std::numeric_limits<T>::max()), site,
                 rough > 0 ? kAbove : kBelow);
    return wrapped;
  }

  // To the nearest integer, which must fit 32 bits: with ties away from zero, or to the even one.
  int64_t Round(Site site, double x) const { return Nearest(site, x, std::round(x)); }
  int64_t Even(Site site, double x) const { return Nearest(site, x, std::nearbyint(x)); }

  void NoteExact(double code, int64_t low, int64_t high) const {
    trace_.Add(kExact, std::clamp(code, static_cast<double>(low), static_cast<double>(high)));
  }

  // A limit below zero turns clipping off.
  int64_t Clip(Site site, int64_t x, int64_t limit) const {
    return limit < 0 ? x : Clamp(site, x, -limit, limit);
  }

  // Saturates one of the rescaled products of a gate.
  int64_t SaturateProduct(Site site, int64_t x) const {
    seen_.NoteIf(std::abs(x) >= Pow2(30), site, kHuge);
    return Saturate(site, x, 16);
  }

  // Marks a value that real kernels hold in 32 bits. If it does not fit, no result is defined.
  int64_t In32Bits(Site site, int64_t x) const {
    return x == reference::Saturate(x, 32) ? x : Overflow(site);
  }

  int64_t Overflow(Site site) const {
    seen_.Note(site, kOverflow);
    trace_.NoteUndefined();
    return 0;
  }

  Situations& seen() const { return seen_; }
  Trace& trace() const { return trace_; }

 private:
  int64_t Nearest(Site site, double x, double nearest) const {
    // There is room left for a zero point.
    if (!(std::fabs(x) < 0x1p31 - 256)) return Overflow(site);
    seen_.NoteIf(std::fabs(x - nearest) == 0.5, site, x > 0 ? kTiePositive : kTieNegative);
    return static_cast<int64_t>(nearest);
  }

  void NoteTie(Site site, int64_t x, int n, Event positive, Event negative) const {
    if (n > 0) seen_.NoteIf((x & (Pow2(n) - 1)) == Pow2(n - 1), site, x > 0 ? positive : negative);
  }

  bool single_rounding_;
  Situations& seen_;
  Trace& trace_;
};

}  // namespace lockstep::reference
