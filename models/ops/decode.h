// From a model to the view that kernels get.
#pragma once

#include <span>

#include "models/ops/model.h"
#include "models/port/lockstep_port.h"

namespace lockstep {

// `data` has a pointer, possibly null, for each tensor. The model must be valid and its outputs'
// shapes up to date. `derived` is left null.
lockstep_op Decode(const Model& model, std::span<void* const> data);

// What an operator fills in its part of the view from.
struct Decoder {
  lockstep_tensor Input(int position) const {
    return model.Input(position) ? View(model.inputs[position]) : lockstep_tensor{};
  }
  lockstep_tensor Output(int position) const { return View(model.outputs[position]); }
  lockstep_tensor View(int index) const;

  const Model& model;
  std::span<void* const> data;
};

}  // namespace lockstep
