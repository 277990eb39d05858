// Makes 8-bit weights fit ShortDot, by setting the few aside that could make it saturate.
//
// For a pair of columns ShortDot computes w0 * (128 + x0) - w1 * (127 - x1), in 16 bits. That fits
// whenever |w0 - w1| <= 128, since 255 * 128 does. It is the difference that counts, and not the
// sum, because neighbours in a trained row tend to be alike. In any other pair, w1 becomes 0 in the
// panel and goes to a list, whose products are added one by one.
#pragma once

#include <type_traits>

#include "optimized/matrix_shape.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

class SetAside {
 public:
  SetAside(const MatrixShape& shape, Memory& memory)
      : capacity_(kPossible ? int64_t{shape.width()} * shape.depth / 2 / kPairsPerEntry : 0),
        count_(memory.persistent.Take<int64_t>()),
        entries_(memory.persistent.Take<Entry>(capacity_)),
        corrections_(memory.persistent.Take<int32_t>(kPossible ? shape.width() : 0)) {}

  static constexpr bool kPossible = !std::is_same_v<ShortDot, Dot>;

  // Rewrites the panels for ShortDot, unless the list would be too long to pay.
  void TryOn(const MatrixShape& shape, Rows<I8> panels);
  bool in_use() const { return kPossible && *count_ != kNotInUse; }

  // For each output, what takes away the terms of the 128 and the 127 above.
  const int32_t* corrections() const { return corrections_; }
  // For `count` rows of x, as ShortDot has encoded them.
  void AddProducts(Rows<const uint8_t> x, int count, Rows<int32_t> sums) const;

 private:
  struct Entry {
    int32_t output;
    uint16_t column;
    int16_t negated_weight;
  };

  static constexpr int kPairsPerEntry = 128;  // With more entries, Dot is as fast.
  static constexpr int64_t kNotInUse = -1;

  bool List(const MatrixShape& shape, Rows<I8> panels);
  template <int kRows>
  void AddToRows(Rows<const uint8_t> x, Rows<uint32_t> sums) const;

  int64_t capacity_;
  int64_t* count_;
  Entry* entries_;
  int32_t* corrections_;
};

}  // namespace lockstep::optimized::LOCKSTEP_ISA
