// One operator with its tensors, as a file holds it. It need not be valid.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/base/array.h"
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

  const Shape& declared_shape() const { return signature.empty() ? shape : signature; }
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
  float cell_clip = 0;
  float proj_clip = 0;

  bool operator==(const Options&) const = default;
};

inline constexpr int kAbsent = -1;

// Positions among an operator's inputs.
namespace add_input {
inline constexpr int kA = 0, kB = 1;
}
namespace rnn_input {
inline constexpr int kX = 0, kW = 1, kR = 2, kBias = 3, kH = 4, kCount = 5;
}
namespace lstm_input {
inline constexpr int kX = 0, kProjection = 16, kProjectionBias = 17, kH = 18, kC = 19;
inline constexpr int kShortCount = 20, kCount = 24;
inline constexpr int kHiddenIntermediate = 4, kIntermediateCount = 5;
// These are indexed by gate, from LOCKSTEP_INPUT_GATE.
inline constexpr int kW[] = {1, 2, 3, 4};
inline constexpr int kR[] = {5, 6, 7, 8};
inline constexpr int kPeephole[] = {9, 10, kAbsent, 11};
inline constexpr int kBias[] = {12, 13, 14, 15};
inline constexpr int kNorm[] = {20, 21, 22, 23};
}  // namespace lstm_input

struct Model {
  Op op = Op::kAdd;
  Options options;
  std::vector<Tensor> tensors;
  // Indices into `tensors`. An input may be kAbsent, and one tensor may fill several inputs.
  std::vector<int> inputs, outputs, intermediates;

  // The tensor at a position among the inputs, or null.
  const Tensor* Input(int position) const;
  Tensor* Input(int position);
  // Appends a tensor and returns its index.
  int Add(Tensor tensor);

  // Indices of the graph's inputs: those that are neither constants nor variables.
  std::vector<int> FedTensors() const;
  // Indices of the state: none for ADD, h for RNN, h and c for LSTM. The model must be valid.
  std::vector<int> StateTensors() const;

  bool operator==(const Model&) const = default;
};

// The input's name in the equations, such as "W_f".
std::string InputName(Op op, int position);

}  // namespace lockstep
