// The sizes of a packed matrix, and how the rows that it multiplies are read.
#pragma once

#include <cstdint>
#include <cstring>

#include "optimized/memory.h"
#include "optimized/simd/simd.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

inline constexpr int kPanel = 2 * kLanes;  // outputs
inline constexpr int kQuad = 4;            // 8-bit weights of one output that share a lane
inline constexpr int kMaxBlocks = 4;

// A stack of weight tensors, one block for each gate, so that one product serves all gates.
// Zeros pad each block to `block_width` outputs, and the stack to whole panels.
struct MatrixShape {
  int blocks;
  int height, depth;  // of each tensor
  int block_width;    // a multiple of kLanes
  int max_rows;       // that are multiplied at once
  bool padded_rows;   // whether they go on with zeros to a multiple of kVectorBytes elements
  bool asymmetric;    // whether a hybrid matrix gives them a zero point

  int width() const { return RoundUp(blocks * block_width, kPanel); }
  int panels() const { return width() / kPanel; }
  int quads() const { return CeilDiv(depth, kQuad); }
  // The outputs from the start of a block to the next block, or to the end.
  int Extent(int block) const {
    return block + 1 < blocks ? block_width : width() - block * block_width;
  }
};

// A row as groups of kVectorBytes elements, the last of which is filled up with zeros.
template <typename T>
class RowGroups {
 public:
  RowGroups(const T* row, const MatrixShape& shape)
      : row_(row), whole_(shape.padded_rows ? INT32_MAX : shape.depth & -kVectorBytes) {
    if (whole_ >= shape.depth) return;
    std::memset(tail_, 0, sizeof(tail_));
    std::memcpy(tail_, row + whole_, (shape.depth - whole_) * sizeof(T));
  }

  const T* At(int first) const { return first < whole_ ? row_ + first : tail_; }

 private:
  const T* row_;
  int whole_;
  T tail_[kVectorBytes];
};

}  // namespace lockstep::optimized::LOCKSTEP_ISA
