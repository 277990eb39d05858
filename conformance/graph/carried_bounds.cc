#include "conformance/graph/carried_bounds.h"

#include <algorithm>

#include "models/formats/npy.h"
#include "models/graph/exact_nodes.h"
#include "models/ops/decode.h"
#include "models/ops/dense.h"
#include "models/ops/infer.h"
#include "models/ops/validate.h"
#include "reference/kernels.h"

namespace lockstep {
namespace {

Sum Closed(Interval v) { return {v.middle(), v.radius(), v.magnitude()}; }

SharedBounds Exact(const Array& array) {
  Bounded bounded = {array.type, array.shape};
  for (int64_t i = 0, count = array.size(); i < count; ++i)
    bounded.elements.push_back(Closed(Interval::Exactly(ElementOf(array, i))));
  return std::make_shared<const Bounded>(std::move(bounded));
}

Profile ForGraphs(Profile profile) {
  if (profile.arithmetic.MethodOf(LOCKSTEP_FC_FLOAT) == reference::Method::kNarrowSums)
    profile.sum_format = profile.arithmetic.value_format;
  return profile;
}

// How many steps a right quantized result may be from the exact one.
double StepsOfError(Mode mode, const Profile& profile) {
  constexpr double kTwoRoundings = 0.76, kTable = 16, kOneStep = 1.51;
  // XNNPACK requantizes with a ratio of 8 fraction bits.
  constexpr double kShortRatio = 1.01;
  if (IsActivation(mode) && Info(mode).values == LOCKSTEP_INT16) return kTable;
  if ((IsSum(mode) && (profile.one_step_add || profile.add_tolerance > 0)) ||
      profile.arithmetic.MethodOf(mode) == reference::Method::kOneStep)
    return kOneStep + profile.add_tolerance;
  return IsConversion(mode) ? kShortRatio : kTwoRoundings;
}

}  // namespace

Interval AsStored(Type type, Interval bound) {
  if (IsFloat(type)) return bound;
  const auto min = static_cast<double>(RangeOf(type).min),
             max = static_cast<double>(RangeOf(type).max);
  return {std::clamp(std::ceil(bound.low) + 0.0, min, max),
          std::clamp(std::floor(bound.high), min, max)};
}

struct CarriedBounds::Operands {
  // Null if nothing is known of it.
  SharedBounds At(size_t position) const {
    if (position >= list.size() || !list[position].shape) return nullptr;
    return list[position].value ? Exact(*list[position].value) : bounds[position];
  }

  std::vector<NodeInput> list;
  std::vector<SharedBounds> bounds;
};

CarriedBounds::CarriedBounds(const FlatGraph& flat, const Profile& profile)
    : flat_(flat), profile_(ForGraphs(profile)), math_(profile_, Basis::kWorstCase) {}

std::vector<SharedBounds> CarriedBounds::Through(const Node& node, const FrameValues& values,
                                                 const std::vector<SharedBounds>& bounds) {
  Operands operands = {OperandsOf(node, values), std::vector<SharedBounds>(node.inputs.size())};
  for (size_t position = 0; position < node.inputs.size(); ++position) {
    const int input = node.inputs[position];
    if (input == kAbsent || values[input]) continue;
    if (!bounds[input]) return {};
    operands.list[position].shape = (operands.bounds[position] = bounds[input])->shape;
  }
  const FileOperator* const op = flat_.OperatorAt(node);
  if (!op) return IsExact(node, flat_.main()) ? Moved(node, operands) : std::vector<SharedBounds>();
  const SharedBounds y = op->problems.empty() ? Computed(node, op->model, operands) : nullptr;
  return y ? std::vector{y} : std::vector<SharedBounds>();
}

std::vector<SharedBounds> CarriedBounds::Moved(const Node& node, const Operands& operands) {
  const std::optional<Movement> movement = Move(node, operands.list);
  if (!movement) return {};
  std::vector<Sum> all;
  for (const int source : movement->sources) {
    const SharedBounds part = operands.At(source);
    all.insert(all.end(), part->elements.begin(), part->elements.end());
  }
  std::vector<SharedBounds> outputs;
  for (const auto& [shape, from] : movement->outputs) {
    Bounded output = {flat_.main().tensors[node.outputs[0]].type, shape};
    for (const int32_t place : from) output.elements.push_back(all[place]);
    outputs.push_back(std::make_shared<const Bounded>(std::move(output)));
  }
  return outputs;
}

SharedBounds CarriedBounds::Computed(const Node& node, const Model& stored,
                                     const Operands& operands) {
  if (HasState(stored.op) || stored.options.activation > LOCKSTEP_RELU6) return nullptr;
  Model model = stored;
  for (int position = 0; position < std::ssize(node.inputs); ++position) {
    Tensor* const input = model.Input(position);
    const SharedArray& value = operands.list[position].value;
    if (!input) continue;
    if (input->type != (value ? value->type : operands.bounds[position]->type)) return nullptr;
    input->shape = *operands.list[position].shape;
    input->signature.clear();
    input->data.reset();
  }
  if (!SizeOutputs(model) || !Validate(model).empty()) return nullptr;
  const Mode mode = *ModeOf(model);
  const bool is_plain = Info(mode).numerics == Numerics::kPlainInteger;
  if (is_plain || (IsUnary(mode) && PerChannelTensor(model))) return nullptr;
  if (IsDense(mode) && !operands.list[dense_input::kW].value) return nullptr;
  math_.BeginStep();
  Bounded y = IsBinary(mode)  ? Binary(model, *operands.At(0), *operands.At(1))
              : IsUnary(mode) ? Unary(model, *operands.At(0))
                              : Dense(model, *operands.At(0), operands.list[dense_input::kW].value,
                                      operands.At(dense_input::kBias).get());
  return math_.overflowed() ? nullptr : std::make_shared<const Bounded>(std::move(y));
}

Interval CarriedBounds::Close(const Bounded& bounded, int64_t element) {
  const Sum& sum = bounded.elements[element];
  // The ends of a code's bound are whole numbers, which a middle and a radius may miss by a
  // rounding.
  if (!IsFloat(bounded.type)) return Interval::Around(sum.middle, sum.radius * (1 + 0x1p-20));
  const Interval total = math_.InRange(math_.Total(sum));
  if (bounded.type == LOCKSTEP_FLOAT32) return total;
  return Hull(total, {RoundTo(FloatFormat::kFloat16, total.low),
                      RoundTo(FloatFormat::kFloat16, total.high)});
}

bool CarriedBounds::IsWeak(Type type, Interval bound) const {
  if (IsFloat(type))
    return !(2 * bound.radius() <= profile_.weak_width * std::max(1.0, bound.magnitude()));
  constexpr double kShareOfRange = 1.0 / 16;
  return 2 * bound.radius() > std::ldexp(kShareOfRange, 8 * NpyTypeSize(type));
}

Intervals CarriedBounds::Reals(const Bounded& bounded, const Tensor& tensor) {
  Intervals reals(bounded.elements.size());
  const auto zero = static_cast<double>(tensor.zero_point());
  for (int64_t i = 0; i < std::ssize(reals); ++i) {
    const Interval v = Close(bounded, i);
    reals[i] = IsFloat(bounded.type)
                   ? v
                   : Interval{v.low - zero, v.high - zero} * Interval::Exactly(tensor.scale());
  }
  return reals;
}

// With the fused activation, and as the output has it.
Sum CarriedBounds::Stored(const Model& model, Interval real) {
  const Tensor& y = *model.Output();
  real = math_.Activate(model.options.activation, math_.InRange(real));
  if (IsFloat(y.type)) return Closed(real);
  const auto zero = static_cast<double>(y.zero_point());
  const double low = real.low / y.scale() + zero, high = real.high / y.scale() + zero;
  const double error =
      StepsOfError(*ModeOf(model), profile_) + 0x1p-20 * (high - low + std::fabs(low - zero));
  // A fusion need not saturate either, unless that is how the file says RELU.
  const Interval codes = AsStored(y.type, {low - error, high + error});
  const double least = y.zero_point() == RangeOf(y.type).min ? zero : -INFINITY;
  return Closed(Hull(codes, {std::max(low, least), std::max(high, least)}));
}

Bounded CarriedBounds::Binary(const Model& model, const Bounded& a, const Bounded& b) {
  Bounded y = {model.Output()->type, model.Output()->shape};
  const std::vector left = BroadcastIndices(a.shape, y.shape),
                    right = BroadcastIndices(b.shape, y.shape);
  const Intervals a_reals = Reals(a, *model.Input(0)), b_reals = Reals(b, *model.Input(1));
  const double sign = model.op == Op::kSub ? -1 : 1;
  const bool stays_open = y.type == LOCKSTEP_FLOAT32 && model.options.activation == LOCKSTEP_NONE;
  for (size_t i = 0; i < left.size(); ++i) {
    const Interval first = a_reals[left[i]], second = b_reals[right[i]] * Interval::Exactly(sign);
    if (model.op == Op::kMul) {
      y.elements.push_back(Stored(model, math_.Multiply(first, second)));
    } else if (y.type != LOCKSTEP_FLOAT32) {
      y.elements.push_back(Stored(model, math_.Add(first, second)));
    } else {
      Sum sum;
      math_.AddTerms(a.elements[left[i]], 1, sum);
      math_.AddTerms(b.elements[right[i]], sign, sum);
      y.elements.push_back(stays_open ? sum : Stored(model, math_.Total(sum)));
    }
  }
  return y;
}

Bounded CarriedBounds::Unary(const Model& model, const Bounded& a) {
  Bounded y = {model.Output()->type, model.Output()->shape};
  const Tensor& input = *model.Input(0);
  // DEQUANTIZE may scale the code and the zero point apart.
  const double offset =
      IsFloat(input.type) ? 0 : std::fabs(input.scale() * static_cast<double>(input.zero_point()));
  for (const Interval& v : Reals(a, input)) {
    const Interval result =
        model.op == Op::kLogistic ? math_.Sigmoid(v)
        : model.op == Op::kTanh
            ? math_.Activate(LOCKSTEP_TANH, v)
            : math_.Add(v * math_.Slack(2), Interval::Around(0, 0x1p-22 * offset));
    y.elements.push_back(Stored(model, result));
  }
  return y;
}

Bounded CarriedBounds::Dense(const Model& model, const Bounded& x, const SharedArray& weights,
                             const Bounded* bias) {
  const Mode mode = reference::DenseModeUnder(profile_.arithmetic, *ModeOf(model));
  const Tensor &input = *model.Input(dense_input::kX), &w = *model.Input(dense_input::kW);
  const int outputs = w.shape[0], width = w.shape[1];
  const auto scale_of = [&](int j) { return w.scales[w.is_per_channel() ? j : 0]; };
  std::unique_ptr<WeightMatrix>& matrix = matrices_[weights];
  if (!matrix) {
    // Codes less their zero point are exact as floats, and so are their sums as doubles.
    Array values = IsHybrid(mode) ? *weights : Array::Zeros(LOCKSTEP_FLOAT32, w.shape);
    for (int64_t i = 0, count = IsHybrid(mode) ? 0 : values.size(); i < count; ++i)
      values.Set(i,
                 weights->Get(i) - (IsQuantized(mode) ? static_cast<double>(w.zero_point()) : 0));
    const lockstep_tensor view = {.data = values.bytes.data(),
                                  .type = values.type,
                                  .shape = {outputs, width},
                                  .count = outputs * width,
                                  .scale = w.scale()};
    matrix = std::make_unique<WeightMatrix>(mode, math_, view,
                                            w.is_per_channel() ? w.scales.data() : nullptr);
  }
  Bounded y = {model.Output()->type, model.Output()->shape};
  const Intervals reals = Reals(x, input);
  const int64_t rows = outputs == 0 ? 0 : ElementCount(y.shape) / outputs;
  for (int64_t row = 0; row < rows; ++row) {
    std::vector<Sum> sums(outputs);
    const auto first = reals.begin() + row * width;
    matrix->AddProducts(math_, RowBounds(mode, math_, {first, first + width}), sums);
    for (int j = 0; j < outputs; ++j) {
      Sum& sum = sums[j];
      if (IsQuantized(mode)) {
        const Interval b = (bias ? Close(*bias, j) : Interval()) * Interval::Exactly(input.scale());
        const Interval total = Interval::Around(sum.middle + b.middle(), sum.radius + b.radius());
        y.elements.push_back(Stored(model, total * Interval::Exactly(scale_of(j))));
        continue;
      }
      if (bias) math_.AddTerms(bias->elements[j], 1, sum);
      ++sum.terms;  // a later factor may be folded into the weights
      y.elements.push_back(
          model.options.activation == LOCKSTEP_NONE ? sum : Stored(model, math_.Total(sum)));
    }
  }
  return y;
}

}  // namespace lockstep
