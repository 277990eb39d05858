#include "conformance/targets/worker/memory_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "conformance/targets/protocol/poison.h"

namespace lockstep {

// Inputs have poison around them. Were the two alike, a loop that ran too far would add NaN to NaN
// and store the very canary that it overwrote.
uint32_t CanaryFor(bool written, int pass) {
  constexpr uint32_t kCanary[wire::kPasses] = {0xa5c3a5c3, 0x3c693c69};
  return (written ? kCanary : wire::kPoison)[pass];
}

void CheckCanaries(const GuardedBuffer& buffer) {
  if (const auto offset = buffer.Damage()) {
    char text[128];
    throw Refusal{wire::Kind::StrayWrite,
                  fmt::format("wrote to {}", buffer.Describe(*offset, text))};
  }
}

void CheckUnchanged(wire::ByteView now, wire::ByteView before, const Model& model, int tensor) {
  // For fewer bytes memcmp has masked loads, which are slow at the edge of an unmapped page.
  if (now.size() > 64 && std::memcmp(now.data(), before.data(), now.size()) == 0) return;
  const auto byte = std::ranges::mismatch(now, before).in1 - now.begin();
  if (byte == std::ssize(now)) return;
  const Tensor& declared = model.tensors[tensor];
  throw Refusal{wire::Kind::InputChanged,
                fmt::format("changed element {} of its {} {}", byte / TypeSize(declared.type),
                            declared.data ? "constant" : "input", TensorName(model, tensor))};
}

}  // namespace lockstep
