// LiteRT's integer layer norm.
#pragma once

#include <cstdint>

#include "optimized/rescale.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

class LayerNorm16 {
 public:
  LayerNorm16() = default;
  explicit LayerNorm16(float weight_scale);

  // Works in place. All three rows go on with zeros to a whole number of vectors.
  void Apply(int16_t* values, const int16_t* weights, const int32_t* bias, int count) const;

 private:
  Rescaler output_;
  int32_t variance_floor_;
};

}  // namespace lockstep::optimized::LOCKSTEP_ISA
