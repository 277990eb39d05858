// The kernels behind Invoke.
#pragma once

#include <cfloat>
#include <limits>
#include <utility>

#include "models/base/array.h"
#include "reference/reference.h"

namespace lockstep::reference {

void Add(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen);
// Float and hybrid.
void Rnn(const lockstep_op& op, Situations& seen);
void FloatLstm(const lockstep_op& op, Situations& seen);
// LiteRT's 8x8->16.
void IntegerLstm(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen);

// tflite-micro's 8x8 and 16x8, and whether it defines this integer LSTM.
bool UsesMicroLstm(const lockstep_op& op, const Arithmetic& arithmetic);
lockstep_derived_lstm DeriveMicroLstm(const lockstep_op& op);
void MicroLstm(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen);

// XNNPACK's ADD, and whether it defines this one. a, b and the sum are without zero points.
bool UsesXnnpackAdd(const lockstep_op& op, const Arithmetic& arithmetic);
bool KeepsInfinity(const lockstep_op& op, const Arithmetic& arithmetic);
int64_t XnnpackSum(const lockstep_add& add, int64_t a, int64_t b);

// What an activation clamps to. TANH and SIGN_BIT do not clamp.
constexpr std::pair<float, float> ActivationRange(lockstep_activation activation) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  if (activation == LOCKSTEP_RELU) return {0, kInfinity};
  if (activation == LOCKSTEP_RELU_N1_TO_1) return {-1, 1};
  if (activation == LOCKSTEP_RELU6) return {0, 6};
  return {-kInfinity, kInfinity};
}

struct FloatFormat {
  float max, min_normal;
  float (*round)(float);
};

constexpr FloatFormat FormatOf(lockstep_type type) {
  if (type == LOCKSTEP_FLOAT32) return {FLT_MAX, FLT_MIN, [](float v) { return v; }};
  return {65504, 0x1p-14f, [](float v) { return HalfToFloat(FloatToHalf(v)); }};
}

}  // namespace lockstep::reference
