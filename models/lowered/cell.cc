#include "models/lowered/cell.h"

#include <algorithm>
#include <utility>

#include "models/lowered/moves.h"
#include "models/ops/operator.h"

namespace lockstep::lowered {
namespace {

constexpr double kRangeOfC = 3, kRangeOfProjection = 2;
constexpr int kUpdateGate = 0, kResetGate = 1, kNewGate = 2;

size_t GatesOf(GraphCell cell) {
  return cell == GraphCell::kLstm ? 4 : cell == GraphCell::kGru ? 3 : 1;
}

Array ScalarOne() {
  Array one = Array::Zeros(LOCKSTEP_FLOAT32, {});
  one.Set(0, 1);
  return one;
}

}  // namespace

LoweredCell::LoweredCell(const Recipe& recipe, const Model& twin, std::string prefix,
                         Builder& builder)
    : recipe_(recipe),
      twin_(twin),
      cell_(Info(twin.op).cells[0]),
      prefix_(std::move(prefix)),
      builder_(builder) {
  const GraphCell cell = recipe.graph.cell;
  const size_t gates = GatesOf(cell);
  w_ = {prefix_ + "W", Stacked(std::span(cell_.w).first(gates)),
        Stacked(std::span(cell_.bias).first(gates))};
  r_ = {prefix_ + "R", Stacked(std::span(cell_.r).first(gates - recipe.graph.reset_before))};
  if (cell == GraphCell::kGru && !recipe.graph.reset_before) {
    r_.bias = Stacked(std::array{cell_.peephole[0], cell_.peephole[1], cell_.peephole[3]});
  } else if (recipe.graph.torch) {  // which has a bias on each side
    for (float& bias : w_.bias->As<float>()) bias /= 2;
    r_.bias = w_.bias;
  }
  codings_ = {cell == GraphCell::kRnn
                  ? builder.CodingOfResult(Op::kTanh)
                  : builder.CodingFor("h", recipe.layer.outputs > 0 ? kRangeOfProjection : 1)};
  if (cell == GraphCell::kLstm) codings_.push_back(builder.CodingFor("c", kRangeOfC));
}

Array LoweredCell::Vector(int position) const { return Stacked({&position, 1}); }

Array LoweredCell::Stacked(std::span<const int> positions) const {
  Array all = {LOCKSTEP_FLOAT32, twin_.Input(positions[0])->shape};
  all.shape[0] *= static_cast<int32_t>(positions.size());
  for (const int position : positions) {
    const Bytes& bytes = *twin_.Input(position)->data;
    all.bytes.insert(all.bytes.end(), bytes.begin(), bytes.end());
  }
  return all;
}

Value LoweredCell::InputProduct(const Value& x) {
  return builder_.Dense(x, w_, {}, /*keep_num_dims=*/true);
}

// A converter leaves no slice that nothing reads.
std::vector<Value> LoweredCell::Cut(const Value& all, int count, int unread) {
  if (!recipe_.graph.torch) return Split(builder_, all, count);
  const int cells = recipe_.layer.cells;
  std::vector<Value> gates(count);
  for (int gate = 0; gate < count; ++gate) {
    if (gate != unread)
      gates[gate] = Slice(builder_, all, all.shape.size() - 1, gate * cells, cells);
  }
  return gates;
}

Value LoweredCell::Activated(Op op, const Value& argument) {
  const Value gate = builder_.Unary(op, argument);
  if (recipe_.graph.gates_out) builder_.Output(gate);
  return gate;
}

// Of all the gates of an LSTM or an RNN.
Value LoweredCell::Arguments(const Value& input, const Value& h) {
  if (!h && !recipe_.graph.torch) return builder_.Dense(input, w_);
  Value recurrent = builder_.Dense(h, r_);
  if (recipe_.graph.torch) return builder_.Binary(Op::kAdd, "gates", recurrent, input);
  // On its way to becoming a bias, which the converter then does not make of it.
  if (recurrent.shape[0] == 1) recurrent = Reshape(builder_, recurrent, {recurrent.shape[1]});
  const Value product = builder_.Dense(input, {w_.name, w_.matrix});
  const Value sum = builder_.Binary(Op::kAdd, "products", product, recurrent);
  // Runtimes limit the ratio of an ADD's scales.
  const Coding coding =
      builder_.CodingFor("b", std::max(1.5 * LargestIn(*w_.bias), sum.coding.range / 64));
  return builder_.Binary(Op::kAdd, "gates", sum,
                         builder_.Constant(prefix_ + "b", *w_.bias, coding));
}

State LoweredCell::LstmStep(const Value& input, const State& state) {
  const std::vector<Value> arguments =
      Cut(Arguments(input, state[0]), 4, state[1] ? kAbsent : LOCKSTEP_FORGET_GATE);
  const auto gate = [&](int index, const Value& c) {
    Value argument = arguments[index];
    if (recipe_.layer.peephole && c) {
      const std::string name = prefix_ + "P" + std::to_string(index);
      const Value weights = builder_.Constant(name, Vector(cell_.peephole[index]));
      const Value seen = builder_.Binary(Op::kMul, name + "_product", c, weights);
      argument = builder_.Binary(Op::kAdd, name + "_sum", argument, seen);
    }
    return Activated(Op::kLogistic, argument);
  };
  const Value input_gate = gate(LOCKSTEP_INPUT_GATE, state[1]);
  const Value kept =
      state[1] ? builder_.Binary(Op::kMul, "kept", gate(LOCKSTEP_FORGET_GATE, state[1]), state[1])
               : Value();
  const Value candidate = Activated(Op::kTanh, arguments[LOCKSTEP_CELL_GATE]);
  const Value added = builder_.Binary(Op::kMul, "added", input_gate, candidate);
  const Value c = builder_.Binary(Op::kAdd, "c", kept, added, codings_[1]);
  const Value output_gate = gate(LOCKSTEP_OUTPUT_GATE, c);
  const Value squashed = Activated(Op::kTanh, c);
  if (recipe_.layer.outputs == 0)
    return {builder_.Binary(Op::kMul, "h", output_gate, squashed, codings_[0]), c};
  Weights projection = {prefix_ + "projection", Vector(cell_.projection)};
  if (recipe_.layer.proj_bias) projection.bias = Vector(cell_.projection_bias);
  const Value m = builder_.Binary(Op::kMul, "m", output_gate, squashed);
  return {builder_.Dense(m, projection, codings_[0], recipe_.graph.torch), c};
}

// R h and its bias, for the gates that do not wait for the reset.
std::vector<Value> LoweredCell::RecurrentTerms(const Value& h) {
  if (h && recipe_.graph.torch) return Cut(builder_.Dense(h, r_), 3);
  const int cells = recipe_.layer.cells;
  const Value all = h ? builder_.Dense(h, r_) : Value();
  std::vector<Value> terms(3);
  for (int gate = 0; gate < r_.matrix.shape[0] / cells; ++gate) {
    if (h) {
      terms[gate] = StridedSlice(builder_, all, gate * cells, cells);
    } else if (r_.bias) {
      const int bias = cell_.peephole[gate == kNewGate ? LOCKSTEP_OUTPUT_GATE : gate];
      terms[gate] = builder_.Constant(prefix_ + "b" + std::to_string(gate), Vector(bias));
    }
  }
  return terms;
}

Value LoweredCell::GruStep(const Value& input, const Value& h) {
  const bool torch = recipe_.graph.torch, reset_before = recipe_.graph.reset_before;
  const std::vector<Value> of_h = RecurrentTerms(h);
  const std::vector<Value> of_x = Cut(torch ? input : builder_.Dense(input, w_), 3);
  const auto gate = [&](int index, std::string_view name) {
    return Activated(Op::kLogistic, builder_.Binary(Op::kAdd, name, of_x[index], of_h[index]));
  };
  const Value update = gate(kUpdateGate, "update");
  Value remembered;
  if (h || !reset_before) {
    const Value reset = gate(kResetGate, "reset");
    remembered = builder_.Binary(Op::kMul, "remembered", reset, reset_before ? h : of_h[kNewGate]);
  }
  if (reset_before)
    remembered = builder_.Dense(remembered, {prefix_ + "R_new", Vector(cell_.r[kNewGate])});
  const Value candidate =
      Activated(Op::kTanh, builder_.Binary(Op::kAdd, "new", of_x[kNewGate], remembered));
  if (torch && h) {
    const Value change = builder_.Binary(Op::kSub, "change", h, candidate);
    const Value kept = builder_.Binary(Op::kMul, "kept", change, update);
    return builder_.Binary(Op::kAdd, "h", kept, candidate, codings_[0]);
  }
  const Value kept = builder_.Binary(Op::kMul, "kept", update, h);
  const Value rest = builder_.Binary(Op::kSub, "rest", builder_.Constant("one", ScalarOne()),
                                     update, builder_.CodingFor("rest", 1.5));
  const Value added = builder_.Binary(Op::kMul, "added", rest, candidate,
                                      h ? builder_.CodingFor("added", 1) : codings_[0]);
  return builder_.Binary(Op::kAdd, "h", kept, added, codings_[0]);
}

State LoweredCell::Step(const Value& input, const State& state) {
  if (recipe_.graph.cell == GraphCell::kLstm) return LstmStep(input, state);
  if (recipe_.graph.cell == GraphCell::kGru) return {GruStep(input, state[0])};
  return {Activated(Op::kTanh, Arguments(input, state[0]))};
}

}  // namespace lockstep::lowered
