// One block that holds all of an operator's tensors end to end, as a runtime's arena does.
#pragma once

#include <vector>

#include "conformance/targets/worker/guarded_memory.h"
#include "models/lockstep_port.h"

namespace lockstep {

class Arena {
 public:
  // The placement also chooses the order: the outputs last, first, or right after the first input.
  Arena(const Model& model, const lockstep_port& port, Placement placement, uint32_t filler,
        BufferPool& pool);

  // Empty for a tensor that is neither an input nor an output.
  std::span<uint8_t> Of(int tensor) const { return places_[tensor]; }
  const GuardedBuffer& block() const { return *block_; }

 private:
  BufferPool::Handle block_;
  std::vector<std::span<uint8_t>> places_;
};

}  // namespace lockstep
