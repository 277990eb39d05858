// The kernels behind Invoke.
#pragma once

#include <limits>
#include <utility>
#include <vector>

#include "base/array.h"
#include "reference/reference.h"

namespace lockstep::reference {

void Binary(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace);
void QuantizedMul(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen,
                  Trace& trace);
void Unary(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace);
void Dense(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace);

// a + b, a - b or a * b.
template <typename T>
constexpr T Combine(Mode mode, T a, T b) {
  return OpOf(mode) == Op::kAdd ? a + b : OpOf(mode) == Op::kSub ? a - b : a * b;
}

// 3 or 4 if an int16 LOGISTIC or TANH has its input in Q3.12 or Q4.11, and else 0.
int IntegerBitsOfPolynomial(const lockstep_op& op);

// What a hybrid or float FULLY_CONNECTED is computed as.
Mode DenseModeUnder(const Arithmetic& arithmetic, Mode mode);

// The codes that an activation clamps y to, if each bound is rounded as XNNPACK does.
std::pair<int32_t, int32_t> EvenBounds(Activation activation, const lockstep_tensor& y);

// The element of an operand that broadcasting pairs with an element of y.
int SourceIndex(const lockstep_tensor& operand, const lockstep_tensor& y, int index);
// TANH of a quantized binary operator's real result, in steps of y. a and b lack their zero points.
int64_t TanhInSteps(const lockstep_op& op, int64_t a, int64_t b);
// One result of a float binary operator, after its activation.
float ActivatedSum(const lockstep_op& op, const Arithmetic& arithmetic, float sum);

// Float and hybrid.
void Rnn(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace);
void FloatLstm(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace);
// LiteRT's 8x8->16.
void IntegerLstm(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen,
                 Trace& trace);

// tflite-micro's 8x8 and 16x8, and whether it defines this integer LSTM.
bool UsesMicroLstm(const lockstep_op& op, const Arithmetic& arithmetic);
lockstep_derived_lstm DeriveMicroLstm(const lockstep_op& op);
void MicroLstm(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace);

// XNNPACK's ADD, and whether it defines this one. a, b and the sum are without zero points.
bool UsesXnnpackAdd(const lockstep_op& op, const Arithmetic& arithmetic);
bool KeepsInfinity(const lockstep_op& op, const Arithmetic& arithmetic);
int64_t XnnpackSum(const lockstep_op& op, int64_t a, int64_t b);

// What LiteRT's vector loops may give for that element of y, likewise.
std::vector<int64_t> VectorLoopSums(const lockstep_op& op, const lockstep_derived_add& derived,
                                    int index, int64_t a, int64_t b);

// What an activation clamps to. TANH and SIGN_BIT do not clamp.
constexpr std::pair<float, float> ActivationRange(lockstep_activation activation) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  if (activation == LOCKSTEP_RELU) return {0, kInfinity};
  if (activation == LOCKSTEP_RELU_N1_TO_1) return {-1, 1};
  if (activation == LOCKSTEP_RELU6) return {0, 6};
  return {-kInfinity, kInfinity};
}

template <typename T>
constexpr T Clamped(lockstep_activation activation, T real) {
  return std::clamp<T>(real, ActivationRange(activation).first, ActivationRange(activation).second);
}

// What a float binary operator computes in.
constexpr FloatFormat FormatOf(const lockstep_add& add, const Arithmetic& arithmetic = {}) {
  return add.y.type == LOCKSTEP_FLOAT16 ? FloatFormat::kFloat16 : arithmetic.value_format;
}

}  // namespace lockstep::reference
