#include "models/ops/decode.h"

#include <algorithm>

#include "models/ops/operator.h"

namespace lockstep {

namespace {

void DecodeChannels(const Tensor& tensor, Decoded& decoded) {
  decoded.channel_scales = tensor.scales;
  decoded.channel_zero_points.assign(tensor.zero_points.begin(), tensor.zero_points.end());
  // Per-channel weights have none, whatever the file says.
  if (IsDense(decoded.op.mode)) std::ranges::fill(decoded.channel_zero_points, 0);
  decoded.op.channels = {.count = static_cast<int32_t>(tensor.scales.size()),
                         .axis = tensor.channel_axis,
                         .scales = decoded.channel_scales.data(),
                         .zero_points = decoded.channel_zero_points.data()};
}

}  // namespace

const Tensor* PerChannelTensor(const Model& model) {
  const Tensor* tensor = model.op == Op::kFc           ? model.Input(1)
                         : model.op == Op::kDequantize ? model.Input(0)
                         : model.op == Op::kQuantize   ? model.Output()
                                                       : nullptr;
  return tensor && tensor->is_per_channel() && !IsFloat(tensor->type) ? tensor : nullptr;
}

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

Decoded Decode(const Model& model, std::span<void* const> data) {
  const OperatorInfo& info = Info(model.op);
  const Mode mode = *ModeOf(model);
  Decoded decoded = {.op = {.mode = mode, .activation = model.options.activation}};
  if (PartMode(mode) == mode) {
    info.decode({model, data}, decoded.op);
    if (const Tensor* tensor = PerChannelTensor(model)) DecodeChannels(*tensor, decoded);
    return decoded;
  }
  decoded.parts = std::make_unique<lockstep_op[]>(info.cells.size());
  for (int& index = decoded.op.part_count; index < std::ssize(info.cells); ++index) {
    lockstep_op& part = decoded.parts[index];
    part.mode = PartMode(mode);
    part.activation = model.options.activation;
    info.decode({model, data, index}, part);
    decoded.op.parts[index] = &part;
  }
  return decoded;
}

}  // namespace lockstep
