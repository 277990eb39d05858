// The kernels behind Invoke.
#pragma once

#include <limits>
#include <utility>

#include "reference/reference.h"

namespace lockstep::reference {

void Add(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen);
// Float and hybrid.
void Rnn(const lockstep_op& op, Situations& seen);
void FloatLstm(const lockstep_op& op, Situations& seen);
// LiteRT's 8x8->16.
void IntegerLstm(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen);
// tflite-micro's 8x8 and 16x8.
void MicroLstm(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen);

// What an activation clamps to. TANH and SIGN_BIT do not clamp.
constexpr std::pair<float, float> ActivationRange(lockstep_activation activation) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  if (activation == LOCKSTEP_RELU) return {0, kInfinity};
  if (activation == LOCKSTEP_RELU_N1_TO_1) return {-1, 1};
  if (activation == LOCKSTEP_RELU6) return {0, 6};
  return {-kInfinity, kInfinity};
}

// Whether MicroLstm defines this integer LSTM.
bool UsesMicroLstm(const lockstep_op& op, const Arithmetic& arithmetic);

}  // namespace lockstep::reference
