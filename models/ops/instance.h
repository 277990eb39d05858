// A valid model with the present values of its tensors, in ordinary memory.
#pragma once

#include <vector>

#include "models/ops/case.h"
#include "models/ops/decode.h"

namespace lockstep {

// A state's value after a reset.
Array InitialState(const Tensor& state);

class Instance {
 public:
  // The state starts reset, and fed tensors as zeros.
  explicit Instance(const Model& model);

  // Does all of the call but the invocation, and sizes the outputs.
  void Apply(const Call& call);
  // The kernels' view. It holds until the next View, Apply or assignment to a value.
  const lockstep_op& View();

  Array& value(int tensor) { return values_[tensor]; }
  // As they are now.
  CallResult Result() const;

 private:
  void ClearOutputs();

  Model model_;
  std::vector<Array> values_;
  Decoded view_;
};

}  // namespace lockstep
