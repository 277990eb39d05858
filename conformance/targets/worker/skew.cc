#include "conformance/targets/worker/skew.h"

#include <algorithm>
#include <bit>

namespace lockstep {

// Most often just one is skewed, since any other that the port tests would hide it.
Skew::Skew(int32_t seed, const Model& model) : random_(Random(seed).Fork("skew")) {
  Random random = random_;
  const bool constants_too = random.OneIn(3);
  for (const std::vector<int>* operands : {&model.inputs, &model.outputs}) {
    for (const int index : *operands) {
      if (index != kAbsent && (constants_too || !model.tensors[index].data))
        skewed_.push_back(model.tensors[index].name);
    }
  }
  std::ranges::sort(skewed_, {}, [&](const std::string& name) { return random.Fork(name).Next(); });
  skewed_.resize(std::min<size_t>(skewed_.size(), random.OneIn(4) ? (skewed_.size() + 1) / 2 : 1));
}

BufferLayout Skew::Of(const std::string& tensor, BufferLayout layout) const {
  constexpr size_t kWidestVector = 64;
  const size_t least = layout.alignment;
  layout.alignment = std::max(kWidestVector, 2 * least);
  if (std::ranges::count(skewed_, tensor) == 0) return layout;
  Random random = random_.Fork(tensor);
  const int doublings = std::countr_zero(layout.alignment / least) - 1;
  layout.skew = least << (random.OneIn(2) ? 0 : random.Between(0, doublings));
  return layout;
}

}  // namespace lockstep
