#include "models/ops/decode.h"

#include <algorithm>

#include "models/ops/operator.h"

namespace lockstep {

lockstep_tensor Decoder::View(int index) const {
  const Tensor& tensor = model.tensors[index];
  lockstep_tensor view = {.data = data[index],
                          .present = 1,
                          .constant = tensor.data.has_value(),
                          .type = tensor.type,
                          .rank = static_cast<int32_t>(tensor.shape.size()),
                          .count = static_cast<int32_t>(ElementCount(tensor.shape))};
  std::copy(tensor.shape.begin(), tensor.shape.end(), view.shape);
  if (!IsFloat(tensor.type)) {
    view.scale = tensor.scale();
    view.zero_point = static_cast<int32_t>(tensor.zero_point());
  }
  return view;
}

lockstep_op Decode(const Model& model, std::span<void* const> data) {
  lockstep_op op = {.mode = *ModeOf(model), .activation = model.options.activation};
  Info(model.op).decode({model, data}, op);
  return op;
}

}  // namespace lockstep
