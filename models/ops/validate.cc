#include "models/ops/validate.h"

#include <algorithm>

#include "models/ops/checker.h"
#include "models/ops/infer.h"
#include "models/ops/size_limits.h"
#include "models/ops/sizes.h"

namespace lockstep {
namespace {

void CheckIndices(Checker& check, const std::vector<int>& indices, const char* role, int lowest) {
  const int64_t count = std::ssize(check.model().tensors);
  for (const int index : indices) {
    if (index >= lowest && index < count) continue;
    check.Problem("an {} is tensor {}, which does not exist", role, index);
    return;
  }
}

void CheckOperandCounts(Checker& check) {
  const Model& model = check.model();
  const size_t count = model.inputs.size();
  const OperatorInfo& info = Info(model.op);
  if (count != info.inputs.size() && (count != info.old_input_count || count == 0)) {
    check.Problem("it has {} inputs, but must have {}{}", count,
                  info.old_input_count > 0 ? fmt::format("{} or ", info.old_input_count) : "",
                  info.inputs.size());
  }
  if (model.outputs.size() != OutputCount(model)) {
    check.Problem("it has {} outputs, but must have {}", model.outputs.size(), OutputCount(model));
  }
  CheckIndices(check, model.inputs, "input", kAbsent);
  CheckIndices(check, model.outputs, "output", 0);
  CheckIndices(check, model.intermediates, "intermediate", 0);
}

// LiteRT refuses this on loading, whether or not the kernel reads the quantization.
void CheckZeroPointCount(Checker& check, const Operand& operand) {
  if (!operand->scales.empty() && operand->zero_points.size() != operand->scales.size()) {
    check.Problem("{} has {} scales but {} zero points", operand.name, operand->scales.size(),
                  operand->zero_points.size());
  }
}

void CheckInput(Checker& check, const Operand& input, bool is_state) {
  CheckZeroPointCount(check, input);
  if (TypeSize(input->type) == 0) {
    check.Problem("{} is {}, which {} does not take", input.name, TypeName(input->type),
                  Info(check.model().op).schema_name);
  }
  if (is_state && !input->is_variable) {
    check.Problem("{} is state, so it must be a variable", input.name);
  } else if (input->is_variable && !is_state) {
    check.Problem("{} is a variable, but is not state", input.name);
  } else if (input->is_variable && input->data) {
    check.Problem("{} is a variable, so it may not have constant data", input.name);
  }
  if (!check.WithinLimits(input.name, input->shape)) return;
  if (!Admits(input->declared_shape(), input->shape)) {
    check.Problem("{} has the shape {}, which does not fit its signature", input.name,
                  ShapeText(input->shape));
  }
  const int64_t needed = ElementCount(input->shape) * TypeSize(input->type);
  if (input->data && std::ssize(*input->data) < needed) {
    check.Problem("{} has {} bytes of constant data, but its shape needs {}", input.name,
                  input->data->size(), needed);
  }
}

void CheckDistinct(Checker& check, const std::vector<Operand>& operands) {
  for (auto later = operands.begin(); later != operands.end(); ++later) {
    const auto first = std::ranges::find(operands, later->tensor, &Operand::tensor);
    if (*later && first != later)
      check.Problem("{} and {} are one tensor", first->name, later->name);
  }
}

void CheckTensors(Checker& check) {
  std::vector<Operand> written;
  const Model& model = check.model();
  for (int position = 0; position < std::ssize(model.inputs); ++position) {
    const Operand input = check.Input(position);
    if (!input) continue;
    const bool is_state = Info(model.op).inputs[position].role == InputRole::kState;
    CheckInput(check, input, is_state);
    if (is_state) written.push_back(input);
    if (std::ranges::count(model.outputs, model.inputs[position]) > 0) {
      check.Problem("the output is also the input {}", input.name);
    }
  }
  for (size_t position = 0; position < model.outputs.size(); ++position) {
    const Operand y = check.Output(position);
    CheckZeroPointCount(check, y);
    if (y->data) check.Problem("the output is a constant");
    if (y->is_variable) check.Problem("the output is a variable");
    written.push_back(y);
  }
  CheckDistinct(check, written);
  if (model.options.activation < LOCKSTEP_NONE || model.options.activation > LOCKSTEP_SIGN_BIT) {
    check.Problem("there is no activation {}", static_cast<int>(model.options.activation));
  }
}

void CheckTotalSize(Checker& check) {
  const Model& model = check.model();
  int64_t elements = 0;
  for (size_t position = 0; const Inferred& output : InferConcrete(model)) {
    if (!check.WithinLimits(OutputName(model.op, position++), output.shape)) return;
    elements += ElementCount(output.shape);
  }
  for (const int index : model.inputs) {
    if (index != kAbsent) elements += ElementCount(model.tensors[index].shape);
  }
  if (elements > kMaxCaseElements) {
    check.Problem("its tensors have {} elements; the limit is {}", elements, kMaxCaseElements);
  }
  if (const int64_t products = ProductsPerCall(model); products > kMaxCaseProducts) {
    check.Problem("a call takes {} multiplications; the limit is {}", products, kMaxCaseProducts);
  }
}

Checker Checked(const Model& model, bool micro_too) {
  Checker check(model, micro_too);
  // Each stage relies on those before it.
  for (const auto stage :
       {CheckOperandCounts, CheckTensors, Info(model.op).validate, CheckTotalSize}) {
    if (check.clean()) stage(check);
  }
  return check;
}

}  // namespace

std::vector<std::string> Validate(const Model& model, std::vector<std::string>* warnings) {
  Checker check = Checked(model, /*micro_too=*/true);
  if (warnings) *warnings = std::move(check.warnings);
  return check.TakeProblems();
}

std::vector<std::string> ValidateStrictly(const Model& model) {
  return Checked(model, /*micro_too=*/false).TakeProblems();
}

std::vector<std::string> ProblemsWithoutMicroLstm(const Model& model) {
  if (ModeOf(model) != LOCKSTEP_LSTM_INT8) return {};
  std::vector<std::string> problems = ValidateStrictly(model);
  if (!problems.empty())
    problems.back() += ". tflite-micro can run it: use a profile with micro_lstm, such as micro";
  return problems;
}

std::vector<std::string> ProblemsOf(const Case& test) {
  const bool on_purpose = std::ranges::any_of(
      test.labels, [](const std::string& label) { return label.starts_with("invalid="); });
  return on_purpose ? ValidateStrictly(test.model) : Validate(test.model);
}

}  // namespace lockstep
