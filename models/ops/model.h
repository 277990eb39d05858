// One operator with its tensors, as a file holds it. It need not be valid.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/array.h"
#include "models/ops/cell_inputs.h"
#include "models/ops/mode.h"

namespace lockstep {

struct Tensor {
  std::string name;
  Type type = LOCKSTEP_FLOAT32;
  Shape shape;      // a usable size, never unknown
  Shape signature;  // as `shape`, with kUnknown where it may be resized; empty if nowhere
  std::vector<float> scales;
  std::vector<int64_t> zero_points;
  bool is_variable = false;
  std::optional<Bytes> data;  // for a constant
  int channel_axis = 0;       // along which several scales lie

  const Shape& declared_shape() const { return signature.empty() ? shape : signature; }
  bool is_per_channel() const { return scales.size() > 1; }
  float scale() const { return scales.size() == 1 ? scales[0] : 0; }
  int64_t zero_point() const { return scale() != 0 && !zero_points.empty() ? zero_points[0] : 0; }

  bool operator==(const Tensor&) const = default;
};

struct Options {
  Activation activation = LOCKSTEP_NONE;
  bool pot_scale_int16 = false;
  bool time_major = false;
  bool asymmetric_quantize_inputs = false;
  bool diagonal_recurrent_tensors = false;
  bool merge_outputs = false;
  bool keep_num_dims = false;
  Type quantized_bias_type = LOCKSTEP_FLOAT32;  // which stands for none
  float cell_clip = 0;
  float proj_clip = 0;

  bool operator==(const Options&) const = default;
};

// Ways to write one model that are as legal as the converter's. See docs/cases.md.
enum class FileStyle : uint8_t {
  kUsual,
  kOutside,
  kShortCode,
  kLongCode,
  kNoShape,
  kNoQuantization,
  kNoOptions,
  kSharedBuffers,
  kSameNames,
};
inline constexpr std::string_view kFileStyleNames[] = {
    "usual",           "outside",    "short-code",     "long-code", "no-shape",
    "no-quantization", "no-options", "shared-buffers", "same-names"};

struct Model {
  Op op = Op::kAdd;
  Options options;
  std::vector<Tensor> tensors;
  // Indices into `tensors`. An input may be kAbsent, and one tensor may fill several inputs.
  std::vector<int> inputs, outputs, intermediates;
  std::optional<int> version;  // of the operator, if a file has another than the converter's
  FileStyle file_style = FileStyle::kUsual;

  // The tensor with this index, or null.
  const Tensor* Find(int index) const {
    return index >= 0 && index < std::ssize(tensors) ? &tensors[index] : nullptr;
  }
  // The tensor at a position among the inputs, or null.
  const Tensor* Input(int position) const {
    return position >= 0 && position < std::ssize(inputs) ? Find(inputs[position]) : nullptr;
  }
  Tensor* Input(int position) { return const_cast<Tensor*>(std::as_const(*this).Input(position)); }
  // The first output, or null.
  const Tensor* Output() const { return outputs.empty() ? nullptr : Find(outputs[0]); }

  // Appends a tensor and returns its index.
  int Add(Tensor tensor);

  // Indices of the graph's inputs: those that are neither constants nor variables.
  std::vector<int> FedTensors() const;
  // Indices of the state, in the order of StateNames. The model must be valid.
  std::vector<int> StateTensors() const;

  bool operator==(const Model&) const = default;
};

// The name in the equations of one of the operator's tensors, such as "W_f" or "y".
std::string TensorName(const Model& model, int tensor);

}  // namespace lockstep
