// From a model to the view that kernels get.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "models/lockstep_port.h"
#include "models/ops/model.h"

namespace lockstep {

// Owns the parts and the channels that the view points to.
struct Decoded {
  // One serves all parts, since no quantized operator has two.
  void SetDerived(const lockstep_derived* derived) {
    op.derived = derived;
    for (int index = 0; index < op.part_count; ++index) parts[index].derived = derived;
  }

  lockstep_op op = {};
  std::unique_ptr<lockstep_op[]> parts;
  std::vector<float> channel_scales;
  std::vector<int32_t> channel_zero_points, channel_multipliers, channel_shifts;
};

// `data` has a pointer, possibly null, for each tensor. The model must be valid and its outputs'
// shapes up to date. `derived` is left null.
Decoded Decode(const Model& model, std::span<void* const> data);

// The tensor whose per-channel scales the operator reads, or null. Safe on an invalid model.
const Tensor* PerChannelTensor(const Model& model);

// What an operator fills in its part of the view from.
struct Decoder {
  lockstep_tensor Input(int position) const {
    return model.Input(position) ? View(model.inputs[position]) : lockstep_tensor{};
  }
  lockstep_tensor Output(int position) const { return View(model.outputs[position]); }
  lockstep_tensor View(int index) const;

  const Model& model;
  std::span<void* const> data;
  int part = 0;
};

}  // namespace lockstep
