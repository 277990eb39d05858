// Float activations of the RNN and LSTM.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "models/lockstep_port.h"
#include "optimized/simd/simd.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

// c0 + c1 * x + c2 * x^2 + ...
template <typename... Rest>
F32 Polynomial(F32 x, float c0, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return Splat<F32>(c0);
  } else {
    return MulAdd(Polynomial(x, rest...), x, Splat<F32>(c0));
  }
}

// k tanh(k x) for a power of two k, which costs nothing since it goes into the constants. This is a
// minimax rational fit on [-9, 9], beyond which tanh is 1 to within 2^-24. Nearly all of its error,
// at most 4e-7, is rounding.
template <int kInverse>
F32 ScaledTanh(F32 value) {
  constexpr float k2 = 1.0f / (kInverse * kInverse), k4 = k2 * k2, k6 = k4 * k2, k8 = k4 * k4;
  const F32 x = Clamp(value, -9.0f * kInverse, 9.0f * kInverse);
  const F32 square = x * x;
  return Divide(x * Polynomial(square, k2, k4 * 0.133803144f, k6 * 0.00349475443f,
                               k8 * 2.05960187e-05f, k8 * k2 * 1.33379601e-08f),
                Polynomial(square, 1.0f, k2 * 0.467136323f, k4 * 0.0258737784f,
                           k6 * 0.000328429829f, k8 * 7.76941988e-07f));
}

inline F32 Tanh(F32 x) { return ScaledTanh<1>(x); }
inline F32 Sigmoid(F32 x) { return ScaledTanh<2>(x) + 0.5f; }

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Adding 1.5 * 2^23 rounds a small float to an integer, and leaves it in the low bits of the sum.
inline constexpr float kRounder = 0x1.8p23f;

// The interval that an activation clamps to, given the widest one.
template <typename T>
struct Range {
  T low, high;
};

template <typename T>
Range<T> ActivationRange(lockstep_activation activation, Range<T> widest) {
  switch (activation) {
    case LOCKSTEP_RELU:
      return {0, widest.high};
    case LOCKSTEP_RELU_N1_TO_1:
      return {-1, 1};
    case LOCKSTEP_RELU6:
      return {0, 6};
    default:
      return widest;
  }
}

// The activation's bounds as codes of y.
template <typename T>
Range<T> CodeRange(lockstep_activation activation, const lockstep_tensor& y) {
  const auto code = [&](float bound) {
    const double unbounded = y.zero_point + std::round(double{bound / y.scale});
    return static_cast<T>(std::clamp<double>(unbounded, std::numeric_limits<T>::min(),
                                             std::numeric_limits<T>::max()));
  };
  const Range real = ActivationRange<float>(activation, {-kInfinity, kInfinity});
  return {code(real.low), code(real.high)};
}

// `count` is rounded up to whole vectors.
template <typename Function>
void MapRow(const float* values, int count, float* results, Function function) {
  for (int j = 0; j < count; j += kLanes) Store(results + j, function(Load(values + j)));
}

// Calls `loop` with the activation as a function of a vector, so that the choice is made once.
template <typename Loop>
void WithActivation(lockstep_activation activation, Loop loop) {
  if (activation == LOCKSTEP_TANH) {
    loop([](F32 x) { return Tanh(x); });
  } else if (activation == LOCKSTEP_SIGN_BIT) {
    loop([](F32 x) { return ToFloat(-(As<I32>(x) >> 31)); });
  } else {
    const Range range = ActivationRange<float>(activation, {-kInfinity, kInfinity});
    loop([range](F32 x) { return Clamp(x, range.low, range.high); });
  }
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
