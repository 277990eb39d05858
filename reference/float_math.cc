#include "reference/float_math.h"

#include <algorithm>
#include <cmath>

#include "base/hot.h"
#include "models/ops/view.h"
#include "reference/kernels.h"

namespace lockstep::reference {
namespace {

LOCKSTEP_HOT int SumOfProducts(const int8_t* weights, const int* levels, int width) {
  int sum = 0;
  for (int j = 0; j < width; ++j) sum += weights[j] * levels[j];
  return sum;
}

}  // namespace

Operand FloatMath::Prepare(Site site, std::span<const float> row) const {
  float low = 0;
  float high = 0;
  for (const float v : row) {
    low = std::min(low, v);
    high = std::max(high, v);
  }
  NoteRowKind(site, low, high, seen_);

  Operand operand = {.values = row};
  if (!IsHybrid(mode_)) return operand;
  operand.levels.reserve(row.size());
  if (low != high && std::max(-low, high) < 1e-30f) {
    seen_.Note(site, kTiny);
    trace_.NoteUndefined();
  }
  if (low == high) {
    operand.levels.resize(row.size());
  } else if (IsAsymmetric(mode_)) {
    QuantizeAsymmetric(site, low, high, operand);
  } else {
    QuantizeSymmetric(site, std::max(-low, high), operand);
  }
  const char* const name = site == Site::kXRow   ? "x_level"
                           : site == Site::kHRow ? "h_level"
                                                 : "m_level";
  for (const int level : operand.levels) trace_.Add(name, level);
  return operand;
}

Inputs FloatMath::InputsAt(const lockstep_op& op, int row) const {
  const auto row_of = [&](const lockstep_tensor& x) {
    return Prepare(Site::kXRow, Row<float>(x, row, x.shape[2]));
  };
  const lockstep_tensor& aux = op.direction.aux;
  return {row_of(op.sequence.x), aux.present ? std::optional(row_of(aux)) : std::nullopt};
}

void FloatMath::QuantizeSymmetric(Site site, float magnitude, Operand& operand) const {
  operand.scale = magnitude / 127;
  for (const float v : operand.values) {
    operand.levels.push_back(Round(site, v * (127 / magnitude), -127, 127));
  }
}

void FloatMath::QuantizeAsymmetric(Site site, float low, float high, Operand& operand) const {
  const double step = (double{high} - low) / 255;
  const bool from_low = 128 + std::fabs(low / step) < 127 + std::fabs(high / step);
  const int zero_point =
      Round(Site::kZeroPoint, from_low ? -128 - low / step : 127 - high / step, -128, 127);
  operand.scale = static_cast<float>(step);
  for (const float v : operand.values) {
    const float level = static_cast<float>(zero_point) + v * (1 / operand.scale);
    operand.levels.push_back(Round(site, level, -128, 127) - zero_point);
  }
}

int FloatMath::Round(Site site, double v, int low, int high) const {
  if (std::isnan(v)) return 0;
  const double nearest = std::round(v);
  seen_.NoteIf(std::fabs(v - nearest) == 0.5, site, v > 0 ? kTiePositive : kTieNegative);
  return static_cast<int>(std::clamp<double>(nearest, low, high));
}

double FloatMath::Dot(const lockstep_tensor& matrix, int row, const Operand& operand) const {
  const int width = matrix.shape[1];
  if (!IsHybrid(mode_)) {
    const auto weights = Row<float>(matrix, row, width);
    double sum = 0;
    for (int j = 0; j < width; ++j) sum += double{weights[j]} * operand.values[j];
    return sum;
  }
  const int sum =
      SumOfProducts(Row<int8_t>(matrix, row, width).data(), operand.levels.data(), width);
  return static_cast<float>(sum) * (operand.scale * matrix.scale);
}

double FloatMath::Dot(const lockstep_tensor& w, const lockstep_tensor& a, int row,
                      const Inputs& inputs) const {
  return inputs.aux ? Dot(w, row, inputs.x) + Dot(a, row, *inputs.aux) : Dot(w, row, inputs.x);
}

double FloatMath::Sigmoid(double v) const {
  NoteSaturation(Site::kSigmoid, v, seen_);
  return 1 / (1 + std::exp(-v));
}

double FloatMath::Activate(Activation activation, double v) const {
  if (activation == LOCKSTEP_SIGN_BIT) return std::signbit(v) ? 1 : 0;
  if (activation == LOCKSTEP_TANH) {
    NoteSaturation(Site::kTanh, v, seen_);
    seen_.NoteIf(v != 0 && std::fabs(v) < 4e-4, Site::kTanh, kTiny);
    return std::tanh(v);
  }
  const auto [low, high] = ActivationRange(activation);
  seen_.NoteOutside<double>(Site::kActivation, v, low, high);
  return std::clamp<double>(v, low, high);
}

double FloatMath::Clip(Site site, double v, double limit) const {
  if (limit == 0) return v;
  seen_.NoteOutside(site, v, -limit, limit);
  return std::clamp(v, -limit, limit);
}

Vector FloatMath::Normalize(Vector v) const {
  const double count = static_cast<double>(v.size());
  double sum = 0;
  for (const double element : v) sum += element;
  const double mean = sum / count;
  double squares = 0;
  for (const double element : v) squares += (element - mean) * (element - mean);
  const double variance = squares / count;
  seen_.NoteIf(variance < 1e-7, Site::kVariance, variance == 0 ? kZero : kTiny);
  for (double& element : v) element = (element - mean) / std::sqrt(variance + 1e-8);
  return v;
}

}  // namespace lockstep::reference
