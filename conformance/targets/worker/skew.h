// Aligns a port's operands unlike each other, for a test of alignment that leaves one out.
#pragma once

#include <string>
#include <vector>

#include "base/random.h"
#include "conformance/targets/worker/guarded_memory.h"

namespace lockstep {

class Skew {
 public:
  // It goes by the tensors' names, so that a case with fewer options keeps its alignments.
  Skew(int32_t seed, const Model& model);

  // The layout with all the alignment that any vector unit asks for, or with little more than its
  // own.
  BufferLayout Of(const std::string& tensor, BufferLayout layout) const;

 private:
  Random random_;
  std::vector<std::string> skewed_;
};

}  // namespace lockstep
