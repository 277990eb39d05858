// Giving an array the type and the rank of the tensor that it is for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/ops/model.h"

namespace lockstep {

// What a tensor takes.
struct Slot {
  std::string Text() const;  // 'x' (float32[1,?,7])
  // By one of its names, or as the signature has it: x for serving_default_x:0.
  bool IsCalled(std::string_view name) const;

  std::vector<std::string> names;  // those that an archive may know it by; messages use the first
  Type type = LOCKSTEP_FLOAT32;
  Shape shape;                           // a size may be unknown
  std::optional<size_t> batch_axis = 0;  // which an array of one example may lack
  float scale = 0;                       // 0 unless it is quantized
  int64_t zero_point = 0;
  bool takes_frames = false;  // in an array with one more axis in front
  bool is_optional = false;
};

// Of one of the operator's tensors, which has this shape.
inline size_t BatchAxis(const Model& model, const Shape& shape) {
  return model.options.time_major && shape.size() == 3;
}

// Both throw an InputError that starts with `label`, the array's name.

// Any input is as good a test as another, so floats are rounded, or quantized with a note.
Array AsInput(const Array& saved, const std::string& label, const Slot& slot,
              std::vector<std::string>& notes);

// Rounding and clipping are the kernel's job, so every value must be one that the tensor can hold.
// Its sizes are left for the judge.
Array AsOutput(const Array& saved, const std::string& label, const Slot& slot);

}  // namespace lockstep
