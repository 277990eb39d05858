#include "conformance/targets/worker/arena.h"

#include <algorithm>

#include "models/ops/sizes.h"

namespace lockstep {
namespace {

std::vector<int> Order(const Model& model, Placement placement) {
  std::vector<int> order;
  for (const int index : model.inputs) {
    if (index != kAbsent && std::ranges::count(order, index) == 0) order.push_back(index);
  }
  if (placement == Placement::kOdd) std::ranges::reverse(order);
  order.insert(placement == Placement::kStart ? order.begin() : order.end(), model.outputs.begin(),
               model.outputs.end());
  return order;
}

}  // namespace

Arena::Arena(const Model& model, const lockstep_port& port, Placement placement, uint32_t filler,
             BufferPool& pool)
    : places_(model.tensors.size()) {
  std::vector<std::pair<int, size_t>> starts;
  size_t end = 0;
  for (const int index : Order(model, placement)) {
    const Tensor& tensor = model.tensors[index];
    const size_t alignment = std::max<size_t>(port.alignment, TypeSize(tensor.type));
    starts.emplace_back(index, (end + alignment - 1) / alignment * alignment);
    end = starts.back().second + ByteCount(tensor);
  }
  block_ = pool.Allocate("the arena", {.size = end,
                                       .alignment = std::max(port.alignment, sizeof(int64_t)),
                                       .overread = port.overread,
                                       .placement = placement,
                                       .canary = filler});
  Fill(block_->bytes(), filler);
  for (const auto& [index, start] : starts)
    places_[index] = block_->bytes().subspan(start, ByteCount(model.tensors[index]));
}

}  // namespace lockstep
