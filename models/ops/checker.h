// The checks that the operators' validations share.
#pragma once

#include <fmt/core.h>

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/ops/operator.h"

namespace lockstep {

// A tensor with its name in the equations. The checks pass an absent one over.
struct Operand {
  const Tensor* tensor;
  std::string_view name;

  explicit operator bool() const { return tensor != nullptr; }
  const Tensor* operator->() const { return tensor; }
};

// n if the scale counts as 2^n, as it does for LiteRT when abs(log2(scale) - n) < 0.001.
std::optional<int> PowerOfTwoExponent(float scale);

// Collects problems. Each check returns whether it passed.
class Checker {
 public:
  Checker(const Model& model, bool micro_too) : model_(model), micro_too_(micro_too) {}

  // Whether an LSTM that only tflite-micro defines is valid.
  bool micro_too() const { return micro_too_; }
  const Model& model() const { return model_; }
  Operand Input(int position) const;
  Operand Output(size_t position = 0) const {
    return {&model_.tensors[model_.outputs[position]], Info(model_.op).outputs[position]};
  }

  template <typename... Args>
  bool Problem(fmt::format_string<Args...> format, Args&&... args) {
    problems_.push_back(fmt::format(format, std::forward<Args>(args)...));
    return false;
  }
  bool clean() const { return problems_.empty(); }
  std::vector<std::string> TakeProblems() { return std::move(problems_); }

  bool Present(const Operand& operand);
  bool HasType(const Operand& operand, Type type);
  bool HasRank(const Operand& operand, int rank);
  bool HasShape(const Operand& operand, std::initializer_list<int32_t> shape);
  // One scale, finite and positive.
  bool HasScale(const Operand& operand);
  // A scale, and a zero point that `type` can hold. For int16 it must be 0.
  bool IsQuantizedAs(const Operand& operand, Type type);
  // The same with one scale, or with one for each place along its channel axis.
  bool IsQuantizedByChannel(const Operand& operand);
  bool WithinLimits(std::string_view name, const Shape& shape);

  std::vector<std::string> warnings;

 private:
  const Model& model_;
  bool micro_too_;
  std::vector<std::string> problems_;
};

}  // namespace lockstep
