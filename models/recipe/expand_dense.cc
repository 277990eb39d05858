#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "models/ops/dense.h"
#include "models/recipe/expand.h"
#include "models/recipe/recipe_sizes.h"
#include "models/recipe/sequence_values.h"
#include "models/recipe/weight_values.h"

namespace lockstep {
namespace {

// The values follow the patterns of an RNN's x, W and bias.
class DenseExpansion {
 public:
  explicit DenseExpansion(const Recipe& recipe)
      : recipe_(recipe), random_(Random(recipe.seed).Fork("dense")) {
    const DenseWords& words = recipe.dense;
    const ModeInfo& info = Info(recipe.mode);
    const int inputs = recipe.layer.inputs, outputs = recipe.layer.cells;
    const Type sums = !IsQuantized(recipe.mode)                         ? LOCKSTEP_FLOAT32
                      : recipe.mode == LOCKSTEP_FC_16X8 && !words.sum32 ? LOCKSTEP_INT64
                                                                        : LOCKSTEP_INT32;
    const bool typed = recipe.mode == LOCKSTEP_FC_16X8 && !words.untyped;
    model_ = {.op = Op::kFc,
              .options = {.activation = recipe.activation,
                          .asymmetric_quantize_inputs = IsAsymmetric(recipe.mode),
                          .keep_num_dims = words.keep_num_dims,
                          .quantized_bias_type = typed ? sums : LOCKSTEP_FLOAT32}};
    Dimensions rows = words.rows;
    if (words.folded) rows.push_back({2});
    rows.push_back({words.folded ? inputs / 2 : inputs});
    Tensor x = {"x", info.values, SizesOf(rows), SignatureOf(rows)};
    Tensor w = {"W", info.weights, {outputs, inputs}}, bias = {"b", sums, {outputs}};
    Tensor y = {"y", info.values};
    for (int position = 0; position < 3; ++position)
      gains_[position] = Gain(recipe, {kRoles[position]}, random_.Fork("gain"));
    gains_[dense_input::kW] = WeightGain(recipe, {Role::kW}, inputs, gains_[dense_input::kW]);
    if (IsQuantized(recipe.mode)) QuantizeAll(x, w, bias, y);
    if (IsHybrid(recipe.mode))
      QuantizeWeights(w, std::exchange(gains_[dense_input::kW], 127) / 127);
    model_.inputs = {model_.Add(std::move(x)), model_.Add(std::move(w))};
    if (!words.inputs2)
      model_.inputs.push_back(words.no_bias ? kAbsent : model_.Add(std::move(bias)));
    for (int index = 1; index < std::ssize(model_.tensors) && !recipe.layer.fed_weights; ++index)
      model_.tensors[index].data = Fill(index, model_.tensors[index].shape, random_.Fork(0)).bytes;
    AddOutput(model_, std::move(y));
  }

  Case Finish() && {
    std::vector<Call> calls;
    Shape x = model_.tensors[0].shape;
    for (const CallKind kind : recipe_.calls) {
      const bool first = calls.empty();
      const Random random = random_.Fork(calls.size());
      if (kind == CallKind::kResize) DrawOtherSizes(recipe_.dense.rows, random.Fork("resize"), x);
      Call& call = calls.emplace_back();
      for (const int index : model_.FedTensors()) {
        if (first || (index == 0 ? kind != CallKind::kAgain : kind == CallKind::kWeights)) {
          call.writes.push_back(
              {index, Fill(index, index == 0 ? x : model_.tensors[index].shape, random)});
        }
      }
    }
    return {.model = std::move(model_), .calls = std::move(calls)};
  }

 private:
  static constexpr Role kRoles[] = {Role::kX, Role::kW, Role::kBias};

  bool HasPowersOfTwo() const {
    using enum ScalePattern;
    return recipe_.scales == kPot || recipe_.scales == kNearPot || recipe_.scales == kCoarse ||
           (recipe_.scales == kTypical && recipe_.values == ValuePattern::kTies);
  }

  float Scale(double ordinary) const {
    return static_cast<float>(HasPowersOfTwo() ? PowerOfTwoBelow(1.5 * ordinary) : ordinary);
  }

  void QuantizeWeights(Tensor& w, double scale) const {
    for (int row = 0; row < (recipe_.dense.per_channel ? w.shape[0] : 1); ++row) {
      Random own = random_.Fork("channel").Fork(row);
      double factor = row == 0 ? 1 : own.Uniform(0.3, 1.2);
      // As for a row that training has left at nearly zero.
      if (recipe_.scales == ScalePattern::kExtreme && IsQuantized(recipe_.mode) && row % 3 == 1)
        factor *= PowerOfTwo(-own.Between(8, 40));
      const double near = recipe_.scales == ScalePattern::kNearPot ? DrawNearOne(own) : 1;
      w.scales.push_back(static_cast<float>(Scale(scale * factor) * near));
    }
    Random zero = random_.Fork("weight zero");
    const int odd = recipe_.dense.weight_zero ? zero.Pick({-20, -1, 1, 7}) : 0;
    w.zero_points.assign(w.scales.size(), w.type == LOCKSTEP_UINT8 ? zero.Between(90, 160) : odd);
  }

  // The ratio is chosen so that the outputs fill the range of y. The gains become codes.
  void QuantizeAll(Tensor& x, Tensor& w, Tensor& bias, Tensor& y) {
    using enum ValuePattern;
    Random random = random_.Fork("scales");
    const bool bytes = TypeSize(x.type) == 1;
    const double end = bytes ? 128 : 32768, inputs = recipe_.layer.inputs;
    // Few levels make for short shifts, so that a rescaling often ends on a tie.
    const bool few = recipe_.scales == ScalePattern::kCoarse || recipe_.values == kTies;
    const double x_levels = few || recipe_.values == kTiny ? random.Between(3, 15) : end;
    const double w_levels = few ? random.Between(3, 15) : 127;
    const bool one_sign = recipe_.values == kAligned || recipe_.values == kPositive;
    const double terms = recipe_.values == kSparse ? std::min(inputs, 16.0) : inputs;
    double reach = x_levels * w_levels * (one_sign ? inputs : std::sqrt(terms));
    if (recipe_.values == kHuge && !recipe_.dense.no_bias)
      reach = bias.type == LOCKSTEP_INT64 ? 0x1p36 : 0x1p30;
    const double filling = end / reach * random.Uniform(0.8, 1.6);
    double ratio = std::min(filling, random.Uniform(0.1, 0.7));
    if (recipe_.scales == ScalePattern::kNarrow) ratio *= PowerOfTwo(random.Between(4, 10));
    const double range = recipe_.activation == LOCKSTEP_RELU6 ? 12 : 2.5;
    const double extreme =
        recipe_.scales == ScalePattern::kExtreme ? random.Pick({0x1p-30, 0x1p30}) : 1;
    y.scales = {Scale(range / std::min(ratio * reach, end) * random.Uniform(0.7, 1.3))};
    x.scales = {Scale(extreme / end * random.Uniform(0.5, 4))};
    for (Tensor* tensor : {&x, &y}) {
      const Random own = random.Fork(tensor->name);
      tensor->zero_points = {bytes ? DrawZeroPoint(recipe_.zeros, x.type, own) : 0};
    }
    // RELU would leave y a single code.
    if (recipe_.activation != LOCKSTEP_NONE && y.zero_point() == RangeOf(y.type).max)
      y.zero_points[0] -= 100;
    QuantizeWeights(w, ratio * y.scale() / x.scale());
    for (const float scale : w.scales) bias.scales.push_back(scale * x.scale());
    bias.zero_points.resize(bias.scales.size());
    gains_[dense_input::kX] = x_levels == end ? 2 * end : x_levels;
    gains_[dense_input::kW] = w_levels;
    gains_[dense_input::kBias] = std::min(reach, bias.type == LOCKSTEP_INT64 ? reach : 0x1p30) / 2;
  }

  Array Fill(int index, const Shape& shape, Random random) const {
    const Tensor& tensor = model_.tensors[index];
    const Part part = {kRoles[index]};
    const int width = index == dense_input::kBias ? 1 : recipe_.layer.inputs;
    Array array = Array::Zeros(tensor.type, shape);
    std::vector<double> units(array.size());
    Recipe patterns = recipe_;
    if (patterns.values == ValuePattern::kHuge) patterns.values = ValuePattern::kUniform;
    const Random own = random.Fork(tensor.name);
    for (int row = 0; int64_t{row} * width < array.size(); ++row)
      FillUnits(patterns, part, row, own, std::span(units).subspan(int64_t{row} * width, width));
    if (index != dense_input::kX)
      ShapeWeights(patterns, part, gains_[index], width, own.Fork("weights"), units);
    const auto zero = static_cast<double>(tensor.zero_point());
    double above = gains_[index], below = above;
    if (!IsFloat(tensor.type) && index != dense_input::kBias) {
      // Each side of the zero point reaches at most its end of the type.
      const auto [min, max] = RangeOf(tensor.type);
      const bool symmetric = index == dense_input::kW && tensor.type == LOCKSTEP_INT8;
      const bool to_ends = index == dense_input::kW && above == 127;
      const bool minus128 = recipe_.values == ValuePattern::kMinus128;
      above = std::min(to_ends ? 255 : above, static_cast<double>(max) - zero);
      below = std::min(to_ends ? 255 : below,
                       zero - static_cast<double>(min) - (symmetric && !minus128));
    }
    // With no code above the zero point, positive units would all be lost.
    if (above == 0) above = -std::exchange(below, 0);
    for (int64_t at = 0; at < array.size(); ++at)
      array.Set(at, zero + units[at] * (units[at] > 0 ? above : below));
    return array;
  }

  const Recipe& recipe_;
  const Random random_;
  Model model_;
  double gains_[3] = {};  // what a unit of 1 stands for in each input
};

}  // namespace

Case ExpandDense(const Recipe& recipe) { return DenseExpansion(recipe).Finish(); }

}  // namespace lockstep
