// The blocking that float and 8-bit matrix products share.
//
// Weights are packed into panels. A panel holds two vectors of outputs for each step along the
// depth, so it is read from start to end. A tile multiplies a few rows of x by a few panels with
// all of its sums in registers. Every output adds its terms in the same order in any tile, so a
// result does not depend on which rows it was computed with.
#pragma once

#include <algorithm>
#include <cstddef>

#include "optimized/memory.h"
#include "optimized/simd/simd.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

// A Product has the type Sum, the constant kTile, the members `weights` (Rows of panels) and
// `depth`, and the functions Operands, Broadcast, Start, Step and Finish.
template <typename Product, int kRows, int kPanels>
void MultiplyTile(const Product& product, int row, int panel) {
  constexpr int kVectors = 2 * kPanels;
  const int column = 2 * kLanes * panel;
  const auto weights = product.weights.From(panel);
  decltype(product.Operands(0)) operands[kRows];
  typename Product::Sum sums[kRows][kVectors];
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    operands[r] = product.Operands(row + r);
#pragma unroll
    for (int v = 0; v < kVectors; ++v) sums[r][v] = product.Start(row + r, column + v * kLanes);
  }

  const auto step = [&](size_t k, auto operand_of) __attribute__((always_inline)) {
    // The side of the tile that stays in registers varies fastest: the shorter one, or x by lanes.
    constexpr bool kRowsFirst = kRows < kVectors || Product::kTile.by_lanes;
#pragma unroll
    for (int i = 0; i < kRows * kVectors; ++i) {
      const int r = kRowsFirst ? i % kRows : i / kVectors;
      const int v = kRowsFirst ? i / kRows : i % kVectors;
      const auto x = Product::Broadcast(operand_of(r));
      sums[r][v] = Product::Step(sums[r][v], weights[v / 2][2 * k + v % 2], x);
    }
  };
  const size_t depth = product.depth;
  size_t k = 0;
  if constexpr (Product::kTile.by_lanes) {
#pragma nounroll
    for (; k + kLanes <= depth; k += kLanes) {
      decltype(Load(operands[0])) lanes[kRows];
#pragma unroll
      for (int r = 0; r < kRows; ++r) lanes[r] = Load(operands[r] + k);
#pragma unroll
      for (int lane = 0; lane < kLanes; ++lane)
        step(k + lane, [&](int r) { return lanes[r][lane]; });
    }
  }
#pragma nounroll
  for (; k < depth; ++k) step(k, [&](int r) -> const auto& { return operands[r][k]; });

  const Product local = product;  // which the stores below cannot alias
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
#pragma unroll
    for (int v = 0; v < kVectors; ++v) local.Finish(row + r, column + v * kLanes, sums[r][v]);
  }
}

// MultiplyTile for every size within the limits, by rows - 1 and panels - 1.
template <typename Product>
struct TileTable {
  static constexpr TileLimits kLimits = Product::kTile;
  void (*tiles[kLimits.rows][kLimits.panels])(const Product&, int, int) = {};
  int most_panels[kLimits.rows] = {};

  consteval TileTable() { Fill<kLimits.rows, kLimits.panels>(); }

  template <int kRows, int kPanels>
  consteval void Fill() {
    if constexpr (kRows * kPanels <= kLimits.area) {
      tiles[kRows - 1][kPanels - 1] = MultiplyTile<Product, kRows, kPanels>;
      most_panels[kRows - 1] = std::max(most_panels[kRows - 1], kPanels);
    }
    if constexpr (kPanels > 1) {
      Fill<kRows, kPanels - 1>();
    } else if constexpr (kRows > 1) {
      Fill<kRows - 1, kLimits.panels>();
    }
  }
};

// Cuts a positive total into the fewest parts of at most `limit`, as equal as can be, since a
// small last tile would have too few sums to hide the latency of an addition.
class EvenSplit {
 public:
  EvenSplit(int total, int limit) : size_(total) {
    if (total <= limit) return;  // A small layer would notice the divisions.
    parts_ = CeilDiv(total, limit);
    size_ = total / parts_;
    larger_ = total % parts_;
  }

  int parts() const { return parts_; }
  int Begin(int part) const { return part * size_ + std::min(part, larger_); }
  int Size(int part) const { return size_ + (part < larger_ ? 1 : 0); }

 private:
  int parts_ = 1, size_, larger_ = 0;
};

// A few panels stay in the nearest cache while all rows pass by. Sweeping a matrix backward after
// sweeping it forward starts with the part that is still cached.
template <typename Product>
void MultiplyTiles(const Product& product, int rows, int panels, bool backward) {
  static constexpr TileTable<Product> kTable;
  constexpr TileLimits kLimits = Product::kTile;
  const EvenSplit down(rows, kLimits.rows);
  const EvenSplit across(panels, kTable.most_panels[down.Size(0) - 1]);
  for (int i = 0; i < across.parts(); ++i) {
    const int group = backward ? across.parts() - 1 - i : i;
    for (int block = 0; block < down.parts(); ++block) {
      const auto tile = kTable.tiles[down.Size(block) - 1][across.Size(group) - 1];
      tile(product, down.Begin(block), across.Begin(group));
    }
  }
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
