// The naive kernels, which define the right answer.
#pragma once

#include <array>
#include <cstdint>

#include "base/float_format.h"
#include "models/lockstep_port.h"
#include "models/ops/decode.h"
#include "models/ops/mode.h"
#include "reference/situations.h"
#include "reference/trace.h"

namespace lockstep::reference {

// The ways in which one operator is computed. profile.cc says which operator has which.
enum class Method : uint8_t {
  kDefined,
  kTwice,
  kTiesUp,
  kOnce,
  kFloat,
  kRuy,
  kXnnpack,
  kXnnpackOnArm,
  kFloatRatio,
  kPolynomial,
  kExact,
  kVector,
  kNarrowSums,
  kDequantized,
  kOneStep,
};

// A method may leave a choice for each element, as between a vector loop and its tail.
inline constexpr int kMostWays = 3;

// Where conforming runtimes differ. The defaults are LiteRT's.
struct Arithmetic {
  Method MethodOf(Mode mode) const { return methods[static_cast<int>(OpOf(mode))]; }

  bool single_rounding = false;  // `rescale` rounds once, as in TFLITE_SINGLE_ROUNDING builds
  bool micro_lstm = false;       // tflite-micro's int8 LSTM, for the options that it has
  bool neon_lstm = false;        // some ties of the int8 LSTM go up, as in LiteRT's NEON loops
  bool int16_shift_path = true;  // if false, int16 ADD always takes the general path
  bool xnnpack_add = false;      // XNNPACK's 8-bit ADD
  bool keep_infinity = false;    // float ADD does not clamp to the largest finite value
  bool add_tanh = false;         // float and quantized ADD apply TANH instead of ignoring it
  FloatFormat value_format = FloatFormat::kFloat32;  // that float32 tensors are computed in
  std::array<Method, kOpCount> methods = {};
  int way = 0;  // below kMostWays

  bool operator==(const Arithmetic&) const = default;
};

// The integer parameters of a quantized operator. It reads no tensor data.
lockstep_derived Derive(const lockstep_op& op, const Arithmetic& arithmetic);

// Gives the view the multipliers of its channels, if it has any.
void DeriveChannels(Decoded& view);

// Writes y, updates the state, and notes in `seen` what it came across.
void Invoke(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace);
inline void Invoke(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen) {
  Trace off;
  Invoke(op, arithmetic, seen, off);
}

// The same kernels as a target, with the default arithmetic.
const lockstep_port* Port();

}  // namespace lockstep::reference
