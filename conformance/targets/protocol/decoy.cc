#include "conformance/targets/protocol/decoy.h"

#include <algorithm>

#include "models/ops/axes.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

// The same values in other places, so that whatever suited the case still holds.
Case WithOtherValues(const Case& test) {
  const auto rotate = [](Type type, Bytes& bytes) {
    if (!bytes.empty()) std::ranges::rotate(bytes, bytes.begin() + TypeSize(type));
  };
  Case decoy = {.model = test.model, .calls = {{}}, .labels = test.labels};
  for (Tensor& tensor : decoy.model.tensors) {
    if (tensor.data) rotate(tensor.type, *tensor.data);
  }
  for (Write write : test.calls[0].writes) {
    rotate(write.value.type, write.value.bytes);
    if (!test.model.tensors[write.tensor].is_variable)
      decoy.calls[0].writes.push_back(std::move(write));
  }
  return decoy;
}

// Scaling all tensors but one changes every ratio that it is in.
Case WithOtherScales(Case decoy) {
  Model& model = decoy.model;
  const Mode mode = *ModeOf(model);
  const auto scale = [&](int spared, float factor) {
    for (Tensor& tensor : model.tensors) {
      for (float& value : tensor.scales) value *= &tensor == model.Input(spared) ? 1 : factor;
    }
  };
  for (const int index : {model.inputs[0], model.outputs[0]}) {
    Tensor& tensor = model.tensors[index];
    if (TypeSize(tensor.type) == 1 && !tensor.zero_points.empty()) tensor.zero_points[0] ^= 1;
  }
  // A weight's scale has to stay in step with its bias's, and an activation's y has a fixed one.
  if (!IsSum(mode) && !IsRecurrent(mode)) {
    for (float& value :
         model
             .tensors[IsActivation(mode) || model.op == Op::kDequantize ? model.inputs[0]
                                                                        : model.outputs[0]]
             .scales)
      value *= 2;
    return decoy;
  }
  for (const auto& [spared, factor] : {std::pair{0, 2.0f}, {0, 0.5f}, {1, 2.0f}}) {
    scale(spared, factor);
    if (ValidateStrictly(model).empty() && ModeOf(model) == mode) break;
    scale(spared, 1 / factor);
  }
  return decoy;
}

Case WithOtherShapes(Case decoy) {
  constexpr int kLongest = 19;  // so that a large case is not run twice over
  for (const char name : kAxisNames) {
    const int size = AxisSize(decoy, name);
    if (size > 1) decoy = CutAxis(decoy, name, 0, std::min(size - 1, kLongest));
  }
  return decoy;
}

Case WithOtherOptions(Case decoy) {
  Options& options = decoy.model.options;
  const Activation usual = Info(decoy.model.op).usual_activation;
  if (const Mode mode = *ModeOf(decoy.model); mode != LOCKSTEP_LSTM_16X8 && !IsUnary(mode))
    options.activation = options.activation == usual ? LOCKSTEP_RELU6 : usual;
  options.cell_clip /= 2;
  options.proj_clip /= 2;
  return decoy;
}

}  // namespace

Case MakeDecoy(const Case& test, const InScope& in_scope) {
  Case decoy = WithOtherValues(test);
  const auto change = [&](Case (*how)(Case)) {
    Case changed = how(decoy);
    if (ValidateStrictly(changed.model).empty() && (!in_scope || in_scope(changed)))
      decoy = std::move(changed);
  };
  if (test.host == Host::kDecoy) change(WithOtherShapes);
  if (test.host == Host::kDecoy) change(WithOtherOptions);
  change(WithOtherScales);
  return decoy;
}

}  // namespace lockstep
