#include "models/ops/sizes.h"

#include <utility>

#include "models/ops/decode.h"
#include "models/ops/infer.h"

namespace lockstep {

// Certificates select their cases by it, so it never changes.
int64_t Footprint(const Case& test) {
  constexpr int64_t kPerCase = 768, kPerBuffer = 96, kPerPart = 3072;
  const Mode mode = *ModeOf(test.model);
  int64_t bytes =
      kPerCase + (PartMode(mode) == mode ? 0 : kPerPart * std::ssize(Info(test.model.op).cells));
  const auto add = [&](size_t size) { bytes += static_cast<int64_t>(size) + kPerBuffer; };
  Model sized = {test.model.op, test.model.options, {}, test.model.inputs, test.model.outputs};
  for (const Tensor& tensor : test.model.tensors) {
    if (tensor.data || tensor.is_variable) add(ByteCount(tensor));
    if (&tensor == PerChannelTensor(test.model))
      bytes += 4 * (4 * std::ssize(tensor.scales) + kPerBuffer);
    sized.tensors.push_back({.type = tensor.type, .shape = tensor.shape});
  }
  for (const Call& call : test.calls) {
    bool new_outputs = &call == &test.calls.front();
    for (const auto& [tensor, value] : call.writes) {
      add(value.bytes.size());
      new_outputs |= std::exchange(sized.tensors[tensor].shape, value.shape) != value.shape;
    }
    if (!new_outputs) continue;
    SizeOutputs(sized);
    for (const int output : sized.outputs) add(ByteCount(sized.tensors[output]));
  }
  return bytes;
}

}  // namespace lockstep
