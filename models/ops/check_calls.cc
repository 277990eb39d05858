#include "models/ops/check_calls.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "models/ops/binary.h"
#include "models/ops/infer.h"
#include "models/ops/size_limits.h"
#include "models/ops/sizes.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

bool Has(const std::vector<int>& indices, int index) {
  return std::find(indices.begin(), indices.end(), index) != indices.end();
}

bool Writes(const Call& call, int tensor) {
  return std::any_of(call.writes.begin(), call.writes.end(),
                     [&](const Write& write) { return write.tensor == tensor; });
}

// Updates the shapes in `model`.
void ApplyWrites(const Call& call, Model& model) {
  const std::vector<int> fed = model.FedTensors(), states = model.StateTensors();
  for (const auto& [index, value] : call.writes) {
    if (!Has(fed, index) && !Has(states, index)) {
      throw InputError(fmt::format("tensor {} is neither an input nor a state", index));
    }
    Tensor& tensor = model.tensors[index];
    const Shape& allowed = tensor.is_variable ? tensor.shape : tensor.declared_shape();
    if (value.type != tensor.type || !Admits(allowed, value.shape)) {
      throw InputError(fmt::format("tensor {} is {}{}, but gets {}{}", index, TypeName(tensor.type),
                                   ShapeText(allowed), TypeName(value.type),
                                   ShapeText(value.shape)));
    }
    tensor.shape = value.shape;
  }
  if (const std::vector<std::string> problems = Validate(model); !problems.empty()) {
    throw InputError("with these sizes " + problems[0]);
  }
  SizeOutputs(model);
}

void CheckInPlace(const Call& call, const Model& model, int position) {
  if (Info(model.op).kind != OperatorKind::kBinary || position > binary_input::kB ||
      !Writes(call, model.inputs[position]) ||
      model.Input(position)->shape != model.tensors[model.outputs[0]].shape) {
    throw InputError(
        "in_place must name an input of ADD, SUB or MUL that has the output's shape and is "
        "written");
  }
}

void CheckInvalidOnPurpose(const Case& test, const std::string& problem) {
  if (std::none_of(test.labels.begin(), test.labels.end(),
                   [](const std::string& label) { return label.starts_with("invalid="); })) {
    throw InputError("the model is invalid: " + problem);
  }
  if (test.in_place != kAbsent) throw InputError("an invalid model cannot be run in place");
  for (const Call& call : test.calls) {
    for (const Write& write : call.writes) {
      if (write.tensor >= std::ssize(test.model.tensors)) {
        throw InputError(fmt::format("tensor {} does not exist", write.tensor));
      }
    }
  }
}

}  // namespace

void CheckCalls(const Case& test) {
  if (const std::vector<std::string> problems = ProblemsOf(test); !problems.empty()) {
    return CheckInvalidOnPurpose(test, problems[0]);
  }
  if (test.calls.empty()) throw InputError("there are no calls");
  for (const int index : test.model.FedTensors()) {
    if (!Writes(test.calls[0], index)) {
      throw InputError(fmt::format("the first call does not write the input tensor {}", index));
    }
  }
  Model model = test.model;
  int64_t elements = 0, products = 0;
  for (size_t number = 0; number < test.calls.size(); ++number) {
    const Call& call = test.calls[number];
    try {
      ApplyWrites(call, model);
      if (test.in_place != kAbsent) CheckInPlace(call, model, test.in_place);
    } catch (const InputError& error) {
      throw InputError(fmt::format("call {}: {}", number, error.what()));
    }
    for (const int index : model.outputs) elements += ElementCount(model.tensors[index].shape);
    for (const Write& write : call.writes) elements += write.value.size();
    products += ProductsPerCall(model);
  }
  if (elements > kMaxCaseElements || products > kMaxCaseProducts) {
    throw InputError(
        fmt::format("the calls are past the limit of {} elements or {} multiplications",
                    kMaxCaseElements, kMaxCaseProducts));
  }
}

}  // namespace lockstep
