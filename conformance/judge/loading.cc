#include "conformance/judge/loading.h"

#include "models/ops/operator.h"

namespace lockstep {

std::optional<Case> AsLoadedIn(FloatFormat format, const Case& test) {
  if (format == FloatFormat::kFloat32 || test.model.Input(0)->type != LOCKSTEP_FLOAT32)
    return std::nullopt;
  Case loaded = test;
  const auto round = [&](int index, Bytes& bytes) {
    const Tensor& tensor = test.model.tensors[index];
    const InputRole role = RoleOf(test.model, index);
    const bool stays =
        role == InputRole::kState || (role == InputRole::kWeight && tensor.shape.size() < 2);
    if (tensor.type != LOCKSTEP_FLOAT32 || stays) return;
    for (float& value : std::span(reinterpret_cast<float*>(bytes.data()), bytes.size() / 4))
      value = RoundTo(format, value);
  };
  for (const int index : test.model.inputs) {
    if (index != kAbsent && loaded.model.tensors[index].data)
      round(index, *loaded.model.tensors[index].data);
  }
  for (Call& call : loaded.calls) {
    for (Write& write : call.writes) round(write.tensor, write.value.bytes);
  }
  return loaded;
}

}  // namespace lockstep
