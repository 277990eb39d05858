#include "models/lowered/motifs.h"

#include <cmath>

#include "models/lowered/moves.h"

namespace lockstep::lowered {
namespace {

// Each operand is made in a statement of its own or in a braced list, since C++ leaves the order
// of a call's arguments open.
class MotifBuilder {
 public:
  MotifBuilder(const Recipe& recipe, Builder& builder)
      : recipe_(recipe),
        builder_(builder),
        random_(Random(recipe.seed).Fork("motif")),
        batch_(recipe.layer.batch.unknown ? kUnknown : recipe.layer.batch.size),
        inputs_(recipe.layer.inputs),
        cells_(recipe.layer.cells) {}

  // Returns the last output.
  Value Build() {
    switch (recipe_.graph.motif) {
      case Motif::kOutputRead: {
        const Value sum = Add({Fed("a", cells_), Fed("b", cells_)});
        builder_.Output(sum);
        return Mul({sum, Fed("c", cells_)});
      }
      case Motif::kTwoReaders: {
        const Value shared = Mul({Fed("a", cells_), Fed("b", cells_)});
        return Add({builder_.Unary(Op::kTanh, shared), shared});
      }
      case Motif::kConstants: {
        const Value a = Fed("a", cells_);
        const Value left = Sub({Constant("k", {cells_}), a}), right = Sub({a, Constant("l", {})});
        return Add({Constant("m", {}), Mul({left, right})});
      }
      case Motif::kFcMul:
        return Mul({Dense(Fed("x", inputs_)), Constant("k", {cells_})});
      case Motif::kFcAdd:
        return Add({Dense(Fed("x", inputs_)), Constant("k", {cells_})});
      case Motif::kFcSub: {
        const Value product = Dense(Fed("x", inputs_));
        return Sub({Constant("k", {cells_}), product});
      }
      case Motif::kFcColumn:
        return Add({Dense(Fed("x", inputs_), "W", /*has_bias=*/false),
                    Constant("k", {batch_ == kUnknown ? 1 : batch_, 1})});
      case Motif::kFcRank:
        return Add(
            {Dense(Fed("x", inputs_), "W", /*has_bias=*/false), Constant("k", {1, 1, cells_})});
      case Motif::kFcInput:
        return Add({Dense(Fed("x", inputs_)), Fed("a", cells_)});
      case Motif::kFcFc:
        return Dense(Dense(Fed("x", inputs_)), "V");
      case Motif::kFcTwice:
        return Sub(
            {Dense(Fed("x", inputs_)), Dense(Fed("z", inputs_), "W", /*has_bias=*/true, "_again")});
      case Motif::kMulFc:
        return Dense(Mul({Fed("x", inputs_), Constant("k", {inputs_})}));
      case Motif::kGrowFc:
        return Dense(Mul({Fed("x", 1), Constant("k", {inputs_})}));
      case Motif::kMulAdd:
        return Add({Mul({Fed("a", cells_), Fed("b", cells_)}), Fed("c", cells_)});
      case Motif::kAddAdd:
        return Add({Add({Fed("a", cells_), Constant("k", {cells_})}), Constant("l", {1, cells_})});
      case Motif::kSwish: {
        const Value a = Add({Fed("a", cells_), Fed("b", cells_)});
        return Mul({a, builder_.Unary(Op::kLogistic, a)});
      }
      case Motif::kAlias: {
        const Value first = Add({Fed("a", cells_), Fed("b", cells_)});
        const Value alias = Reshape(builder_, first, {batch_, 1, cells_});
        const Value later = builder_.Unary(Op::kTanh, Mul({Fed("c", cells_), Fed("d", cells_)}));
        return Sub({Reshape(builder_, alias, first.shape), later});
      }
      case Motif::kHalves: {
        const std::vector halves =
            Split(builder_, Mul({Fed("a", 2 * cells_), Constant("k", {})}), 2);
        return builder_.Unary(Op::kTanh, Concatenate(builder_, {halves[1], halves[0]}, 1));
      }
      case Motif::kRequantize: {
        Value sum = Add({Fed("a", cells_), Fed("b", cells_)});
        if (IsQuantized(recipe_.mode)) {
          const Value reals = builder_.Unary(Op::kDequantize, sum, Coding{LOCKSTEP_FLOAT32});
          sum = builder_.Unary(Op::kQuantize, reals, builder_.CodingFor("again", 2));
        }
        return builder_.Unary(Op::kTanh, sum);
      }
    }
  }

 private:
  Array Drawn(Random random, const Shape& shape, double range) const {
    Array array = Array::Zeros(LOCKSTEP_FLOAT32, shape);
    for (float& value : array.As<float>())
      value = static_cast<float>(random.Uniform(-range, range));
    return array;
  }

  Value Fed(std::string_view name, int width) {
    std::vector<Array> frames;
    while (frames.size() < recipe_.calls.size())
      frames.push_back(
          Drawn(random_.Fork(name).Fork(frames.size()), {recipe_.layer.batch.size, width}, 1));
    return builder_.Fed(name, {batch_, width}, builder_.CodingFor(name, 1), frames);
  }

  // Far from 0 and from 1, so that it never goes unnoticed.
  Value Constant(const std::string& name, const Shape& shape) {
    Array values = Drawn(random_.Fork(name), shape, 0.4);
    for (float& value : values.As<float>()) value += std::copysign(0.3f, value);
    return builder_.Constant(name, values);
  }

  Value Dense(const Value& x, const std::string& name = "W", bool has_bias = true,
              const std::string& use = "") {
    const int width = x.shape.back();
    Weights weights = {name, Drawn(random_.Fork(name), {cells_, width}, 2 / std::sqrt(width))};
    weights.use = use;
    if (has_bias) weights.bias = Drawn(random_.Fork(name).Fork("bias" + use), {cells_}, 0.5);
    return builder_.Dense(x, weights);
  }

  Value Binary(Op op, const std::array<Value, 2>& operands) {
    return builder_.Binary(op, std::string(RowOf(op).name) + std::to_string(++results_),
                           operands[0], operands[1]);
  }
  Value Add(const std::array<Value, 2>& operands) { return Binary(Op::kAdd, operands); }
  Value Sub(const std::array<Value, 2>& operands) { return Binary(Op::kSub, operands); }
  Value Mul(const std::array<Value, 2>& operands) { return Binary(Op::kMul, operands); }

  const Recipe& recipe_;
  Builder& builder_;
  const Random random_;
  const int batch_, inputs_, cells_;
  int results_ = 0;
};

}  // namespace

void BuildMotif(const Recipe& recipe, Builder& builder) {
  builder.stream.frames = static_cast<int>(recipe.calls.size());
  builder.FuseIntoNext(recipe.activation);
  builder.Output(MotifBuilder(recipe, builder).Build());
}

}  // namespace lockstep::lowered
