#include "conformance/cases/model/model_inputs.h"

#include <algorithm>
#include <cmath>

#include "models/ops/infer.h"
#include "models/ops/size_limits.h"
#include "models/ops/sizes.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

struct Span {
  double low, zero, high;
};

// A weight that another operator computes, and that we therefore have to make up.
Span WeightSpan(const Tensor& tensor) {
  if (tensor.type == LOCKSTEP_FLOAT32) {
    // About 1 / sqrt(columns), which keeps sums near 1.
    int root = 1;
    while (tensor.shape.size() == 2 && root * root < tensor.shape[1]) ++root;
    return {-1.0 / root, 0, 1.0 / root};
  }
  // Hybrid uint8 weights are int8 bytes, and 128 would be the -128 that no converter writes.
  if (tensor.type == LOCKSTEP_UINT8) return {0, 0, 127};
  return tensor.type == LOCKSTEP_INT8 ? Span{-127, 0, 127} : Span{-1024, 0, 1024};
}

Span ValueSpan(const Tensor& tensor, Mode mode, ModelInputs inputs) {
  const bool typical = inputs == ModelInputs::kTypical;
  if (IsFloat(tensor.type)) {
    if (typical) return {-1, 0, 1};
    // With ends of equal size, an asymmetric quantizer would put both on a tie, 127.5 steps from 0.
    return IsElementwise(mode) ? Span{-8, 0, 8} : Span{-4, 0, 3.25};
  }
  const IntegerRange range = RangeOf(tensor.type);
  if (!IsQuantized(mode)) {
    // Two of these never overflow, which LiteRT does not define.
    const double size =
        typical       ? 8
        : IsSum(mode) ? static_cast<double>(std::min<int64_t>(range.max / 2, int64_t{1} << 40))
                      : std::floor(std::sqrt(range.max));
    return {-size, 0, size};
  }
  const auto zero = static_cast<double>(tensor.zero_point());
  const double part = typical ? 0.25 : 1;
  return {zero + (static_cast<double>(range.min) - zero) * part, zero,
          zero + (static_cast<double>(range.max) - zero) * part};
}

// What QUANTIZE's codes stand for, and for other inputs than typical ones a little more.
Span RealSpan(const Tensor& y, ModelInputs inputs) {
  const IntegerRange range = RangeOf(y.type);
  const double step = std::ranges::max(y.scales) * (inputs == ModelInputs::kTypical ? 0.25 : 1.1);
  return {step * static_cast<double>(range.min - y.zero_point()), 0,
          step * static_cast<double>(range.max - y.zero_point())};
}

Array Fill(Type type, const Shape& shape, const Span& span, bool extremes, Random random) {
  Array array = Array::Zeros(type, shape);
  for (int64_t i = 0, count = array.size(); i < count; ++i) {
    array.Set(i, extremes && random.OneIn(2) ? random.Pick({span.low, span.zero, span.high})
                                             : random.Uniform(span.low, span.high));
  }
  return array;
}

// Unknown axes that face each other get one size. Returns whether any axis is free.
bool Resize(Model& model, int call, const Random& random) {
  const std::vector<Inferred> declared = InferStatic(model);
  bool resized = false;
  for (const int position : PositionsOf(model.op, InputRole::kValue)) {
    if (!model.Input(position)) continue;
    Tensor& input = *model.Input(position);
    for (int axis = 0; axis < std::ssize(input.shape); ++axis) {
      if (input.data || input.declared_shape()[axis] != kUnknown ||
          !Info(model.op).may_resize(model, position, axis, declared))
        continue;
      // Growing, then shrinking, finds sizes that a kernel kept from an earlier call.
      const int least = call == 1 ? 5 : 2;
      input.shape[axis] = random.Fork(input.shape.size() - axis).Between(least, least + 2);
      resized = true;
    }
  }
  return resized;
}

// Each call of a valid model is within the limits, but several together may not be.
int CallsWithinLimits(const Model& model) {
  const int64_t products = std::max<int64_t>(ProductsPerCall(model), 1);
  const int64_t calls = std::min(kMaxCaseProducts / products,
                                 kMaxCaseElements / std::max<int64_t>(ElementCount(model), 1));
  return static_cast<int>(std::clamp<int64_t>(calls, 1, kMaxCalls));
}

}  // namespace

bool IsResizable(const Model& model) {
  Model copy = model;
  return Resize(copy, 0, Random(0));
}

std::vector<Call> GenerateCalls(const Model& model, ModelInputs inputs, const Random& random) {
  const Mode mode = ModeOf(model).value();
  // A handful of outputs could all land on an activation's bound, which would prove nothing.
  const int64_t outputs = std::max<int64_t>(ElementCount(InferConcrete(model).at(0).shape), 4);
  // A unary operator may be wrong on one code, and its calls cost little.
  const int64_t wanted = model.FedTensors().empty()
                             ? 1
                             : std::max<int64_t>(inputs == ModelInputs::kResized ? 3 : 2,
                                                 (IsUnary(mode) ? 1024 : 64) / outputs);
  std::vector<Call> calls;
  Model sized = model;
  for (int call = 0; call < wanted; ++call) {
    const Random stream = random.Fork(call);
    if (inputs == ModelInputs::kResized) {
      Resize(sized, call, stream.Fork("sizes"));
      if (!Validate(sized).empty()) sized = model;  // the larger size is past a limit
    }
    if (call >= CallsWithinLimits(sized)) break;
    std::vector<Write>& writes = calls.emplace_back().writes;
    for (const int index : model.FedTensors()) {
      const Tensor& tensor = sized.tensors[index];
      const bool is_weight = RoleOf(model, index) == InputRole::kWeight;
      if (is_weight && call > 0) continue;
      const bool quantizes = model.op == Op::kQuantize && IsFloat(tensor.type);
      const Span span = is_weight   ? WeightSpan(tensor)
                        : quantizes ? RealSpan(*model.Output(), inputs)
                                    : ValueSpan(tensor, mode, inputs);
      const bool extremes = !is_weight && inputs == ModelInputs::kExtremes;
      writes.push_back(
          {index, Fill(tensor.type, tensor.shape, span, extremes, stream.Fork(index))});
    }
  }
  return calls;
}

Stream GenerateStream(std::span<const uint8_t> model, const std::vector<Carry>& carries,
                      const Random& random) {
  constexpr int64_t kLargeInput = 1 << 14;
  const std::vector<GraphSlot> inputs = InputsOfGraph(model), outputs = OutputsOfGraph(model);
  const auto is_large = [](const GraphSlot& slot) {
    return ElementCount(slot.stored_shape) > kLargeInput;
  };
  Stream stream = {.frames = std::ranges::any_of(inputs, is_large) ? 2 : 8};
  for (const GraphSlot& slot : inputs) {
    Feed& feed = stream.feeds.emplace_back(Feed{slot.tensor, {Shared(ZerosFor(slot))}});
    // Any other input may be an index, a length or a condition, where 0 is the safest.
    if (TypeSize(slot.type) == 0 ||
        (!IsFloat(slot.type) && slot.scale == 0 && TypeSize(slot.type) > 2))
      continue;
    const Tensor tensor = {
        .type = slot.type, .scales = {slot.scale}, .zero_points = {slot.zero_point}};
    feed.values.clear();
    for (int frame = 0; frame < stream.frames; ++frame) {
      const Span span = ValueSpan(tensor, LOCKSTEP_FC_INT8,
                                  frame % 2 ? ModelInputs::kWide : ModelInputs::kTypical);
      feed.values.push_back(Shared(Fill(slot.type, slot.stored_shape, span, /*extremes=*/false,
                                        random.Fork(slot.tensor).Fork(frame))));
    }
  }
  for (const auto [output, input] : carries) {
    stream.feeds[input].values.resize(1);
    stream.feeds[input].carried_from = outputs[output].tensor;
  }
  return stream;
}

}  // namespace lockstep
