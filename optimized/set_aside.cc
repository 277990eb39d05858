#include "optimized/set_aside.h"

#include <span>

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

// A pair of weights in each lane.
struct Pairs {
  explicit Pairs(I8 w) : even(As<I16>(w) << 8 >> 8), odd(As<I16>(w) >> 8) {}

  // The odd weight is stored negated, which -128 cannot be.
  I16 Misfits() const { return (Abs(even - odd) > 128) | (odd == INT8_MIN); }

  I16 even, odd;
};

}  // namespace

bool SetAside::List(const MatrixShape& shape, Rows<I8> panels) {
  if (shape.depth > UINT16_MAX + 1) return false;
  *count_ = 0;
  for (int panel = 0; panel < shape.panels(); ++panel) {
    for (int vector = 0; vector < 2 * shape.quads(); ++vector) {
      const Pairs pairs(panels[panel][vector]);
      const I16 misfits = pairs.Misfits();
      if (!AnyTrue(misfits)) continue;
      for (int lane = 0; lane < 2 * kLanes; ++lane) {
        if (misfits[lane] == 0) continue;
        if (*count_ == capacity_) return false;
        entries_[(*count_)++] = {panel * kPanel + vector % 2 * kLanes + lane / 2,
                                 static_cast<uint16_t>(vector / 2 * kQuad + lane % 2 * 2 + 1),
                                 static_cast<int16_t>(-pairs.odd[lane])};
      }
    }
  }
  return true;
}

void SetAside::TryOn(const MatrixShape& shape, Rows<I8> panels) {
  if (!List(shape, panels)) {
    *count_ = kNotInUse;
    return;
  }
  for (int column = 0; column < shape.width(); column += kLanes) {
    I8* w = panels[column / kPanel] + column / kLanes % 2;
    I32 excess{};
    for (int quad = 0; quad < shape.quads(); ++quad, w += 2) {
      const Pairs pairs(*w);
      const I32 terms = As<I32>(128 * pairs.even - 127 * pairs.odd);
      excess += (terms << 16 >> 16) + (terms >> 16);
      *w = As<I8>((pairs.even & 255) | ((-pairs.odd & ~pairs.Misfits()) << 8));
    }
    Store(corrections_ + column, -excess);
  }
}

template <int kRows>
void SetAside::AddToRows(Rows<const uint8_t> x, Rows<uint32_t> sums) const {
  for (const Entry entry : std::span(entries_, *count_)) {
#pragma unroll
    for (int r = 0; r < kRows; ++r)
      sums[r][entry.output] += entry.negated_weight * x[r][entry.column];
  }
}

// Reading an entry takes as long as using it, so several rows share that.
void SetAside::AddProducts(Rows<const uint8_t> x, int count, Rows<int32_t> sums) const {
  constexpr int kTogether = 4;
  const Rows wrapping = sums.As<uint32_t>();
  int r = 0;
  for (; r + kTogether <= count; r += kTogether) AddToRows<kTogether>(x.From(r), wrapping.From(r));
  for (; r < count; ++r) AddToRows<1>(x.From(r), wrapping.From(r));
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
