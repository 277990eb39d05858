#include "models/ops/validate.h"

#include "models/ops/checker.h"
#include "models/ops/infer.h"
#include "models/ops/size_limits.h"
#include "models/ops/sizes.h"

namespace lockstep {
namespace {

const Tensor* OutputOf(const Model& model) {
  if (model.outputs.empty()) return nullptr;
  const int index = model.outputs[0];
  return index >= 0 && index < std::ssize(model.tensors) ? &model.tensors[index] : nullptr;
}

std::optional<Mode> FindMode(Op op, Type values, Type weights, bool asymmetric) {
  for (const ModeInfo& info : kModes) {
    if (info.op == op && info.values == values && info.weights == weights &&
        (!IsHybrid(info.mode) || IsAsymmetric(info.mode) == asymmetric)) {
      return info.mode;
    }
  }
  return std::nullopt;
}

std::optional<Mode> AddMode(const Model& model) {
  const Tensor* a = model.Input(add_input::kA);
  const Tensor* b = model.Input(add_input::kB);
  const Tensor* y = OutputOf(model);
  if (!a || !b || !y || a->type != b->type) return std::nullopt;
  if (a->type != LOCKSTEP_INT16) return FindMode(Op::kAdd, a->type, a->type, false);
  if (a->scales.empty() && b->scales.empty() && y->scales.empty()) return LOCKSTEP_ADD_INT16_PLAIN;
  const bool shifts = model.options.pot_scale_int16 && PowerOfTwoExponent(a->scale()) &&
                      PowerOfTwoExponent(b->scale()) && PowerOfTwoExponent(y->scale());
  return shifts ? LOCKSTEP_ADD_INT16_SHIFT : LOCKSTEP_ADD_INT16;
}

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
  if (model.op == Op::kLstm) {
    if (count != lstm_input::kCount && count != lstm_input::kShortCount) {
      check.Problem("it has {} inputs, but must have 20 or 24", count);
    }
  } else if (const size_t needed = model.op == Op::kAdd ? 2 : rnn_input::kCount; count != needed) {
    check.Problem("it has {} inputs, but must have {}", count, needed);
  }
  if (model.outputs.size() != 1) {
    check.Problem("it has {} outputs, but must have 1", model.outputs.size());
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
                  OpSchemaName(check.model().op));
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

bool IsStatePosition(Op op, int position) {
  if (op == Op::kRnn) return position == rnn_input::kH;
  return op == Op::kLstm && (position == lstm_input::kH || position == lstm_input::kC);
}

void CheckTensors(Checker& check) {
  const Model& model = check.model();
  for (int position = 0; position < std::ssize(model.inputs); ++position) {
    const Operand input = check.Input(position);
    if (!input) continue;
    CheckInput(check, input, IsStatePosition(model.op, position));
    if (model.inputs[position] == model.outputs[0]) {
      check.Problem("the output is also the input {}", input.name);
    }
  }
  const Operand y = check.Output();
  CheckZeroPointCount(check, y);
  if (y->data) check.Problem("the output is a constant");
  if (y->is_variable) check.Problem("the output is a variable");
  if (model.options.activation < LOCKSTEP_NONE || model.options.activation > LOCKSTEP_SIGN_BIT) {
    check.Problem("there is no activation {}", static_cast<int>(model.options.activation));
  }
}

void CheckTotalSize(Checker& check) {
  const Model& model = check.model();
  const Shape output = InferConcrete(model).value().shape;
  if (!check.WithinLimits("y", output)) return;
  int64_t elements = ElementCount(output);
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

}  // namespace

std::optional<Mode> ModeOf(const Model& model) {
  if (model.op == Op::kAdd) return AddMode(model);
  const Tensor* x = model.Input(0);
  const Tensor* w =
      model.Input(model.op == Op::kRnn ? rnn_input::kW : lstm_input::kW[LOCKSTEP_OUTPUT_GATE]);
  if (!x || !w) return std::nullopt;
  return FindMode(model.op, x->type, w->type, model.options.asymmetric_quantize_inputs);
}

std::vector<std::string> Validate(const Model& model) {
  constexpr void (*kByOperator[])(Checker&) = {ValidateAdd, ValidateRnn, ValidateLstm};
  Checker check(model);
  // Each stage relies on those before it.
  for (const auto stage : {CheckOperandCounts, CheckTensors,
                           kByOperator[static_cast<int>(model.op)], CheckTotalSize}) {
    if (check.clean()) stage(check);
  }
  return check.TakeProblems();
}

}  // namespace lockstep
