#include "models/lowered/layer.h"

#include <algorithm>
#include <functional>

#include "models/lowered/loop.h"
#include "models/lowered/lowered.h"
#include "models/lowered/moves.h"
#include "models/ops/operator.h"

namespace lockstep::lowered {
namespace {

constexpr Type kResource{13};

// Of a twin's x, which is [T, B, I].
Array BatchMajor(const Array& x) {
  const int steps = x.shape[0], batch = x.shape[1], width = x.shape[2];
  Array y = Array::Zeros(x.type, {batch, steps, width});
  for (int row = 0; row < steps * batch; ++row) {
    std::ranges::copy(x.As<float>().subspan(row * width, width),
                      y.As<float>().begin() + (row % batch * steps + row / batch) * width);
  }
  return y;
}

class LayerBuilder {
 public:
  LayerBuilder(const Recipe& recipe, Builder& builder)
      : recipe_(recipe),
        words_(recipe.graph),
        builder_(builder),
        batch_(recipe.layer.batch.unknown ? kUnknown : recipe.layer.batch.size) {}

  void Build() {
    std::vector<Value> outputs;
    for (int part = 0; part < (words_.direction == LayerDirection::kBoth ? 2 : 1); ++part) {
      const Case twin = RecipeCase(FusedTwin(recipe_, part));
      if (part == 0) FeedInput(twin);
      outputs.push_back(
          BuildDirection(twin, part == 1 || words_.direction == LayerDirection::kBackward));
    }
    Value y = Concatenate(builder_, outputs, outputs[0].shape.size() - 1);
    if (IsSequence() && !recipe_.layer.time_major) y = SwapRowsAndSteps(builder_, y);
    std::vector<int>& all = builder_.graph.main().outputs;
    std::erase(all, y.tensor);
    all.insert(all.begin(), y.tensor);
    if (!variables_.empty()) InitializeVariables();
  }

 private:
  struct Variable {
    std::string name;
    Shape shape;
    Coding coding;
  };

  bool IsSequence() const { return words_.form != LayerForm::kStep && !words_.last_only; }

  // litert-torch keeps an axis for the step, or for the layer.
  Shape RowsOf(int batch, int width) const {
    return words_.torch ? Shape{1, batch, width} : Shape{batch, width};
  }

  // A step model gets each step of a call as a frame.
  void FeedInput(const Case& twin) {
    const LayerWords& layer = recipe_.layer;
    std::vector<Array> frames;
    double range = 0;
    for (size_t call = 0; call < twin.calls.size(); ++call) {
      if (recipe_.calls[call] == CallKind::kReset)
        builder_.stream.resets.insert(static_cast<int>(frames.size()));
      const Array& x = twin.calls[call].writes[0].value;
      range = std::max(range, LargestIn(x));
      if (words_.form != LayerForm::kStep) frames.push_back(layer.time_major ? x : BatchMajor(x));
      const int64_t size = std::ssize(x.bytes) / layer.steps.size;
      for (auto at = x.bytes.begin(); words_.form == LayerForm::kStep && at != x.bytes.end();
           at += size)
        frames.push_back({x.type, RowsOf(layer.batch.size, layer.inputs), {at, at + size}});
    }
    builder_.stream.frames = static_cast<int>(frames.size());
    const Shape shape = words_.form == LayerForm::kStep ? RowsOf(batch_, layer.inputs)
                        : layer.time_major ? Shape{layer.steps.size, batch_, layer.inputs}
                                           : Shape{batch_, layer.steps.size, layer.inputs};
    x_ = builder_.Fed("x", shape, builder_.CodingFor("x", range), frames);
    if (!words_.torch) x_ = ByStep(x_);
  }

  Value ByStep(const Value& a) {
    return words_.form == LayerForm::kStep || recipe_.layer.time_major
               ? a
               : SwapRowsAndSteps(builder_, a);
  }

  Value Zeros(const std::string& name, const Shape& shape, const Coding& coding) {
    Shape sizes = shape;
    std::ranges::replace(sizes, kUnknown, recipe_.layer.batch.size);
    const Array zeros = Array::Zeros(LOCKSTEP_FLOAT32, sizes);
    if (sizes != shape) return builder_.Fed(name, shape, coding, {zeros});
    // A converter stores equal constants once.
    return builder_.Constant((coding.scale == 0 ? "zeros" : name) + ShapeText(shape), zeros,
                             coding);
  }

  Value Handle(const std::string& name) {
    const Value handle = builder_.NewTensor(name, {}, {kResource});
    builder_.Emit("VAR_HANDLE", {}, {handle}).options = {
        {0, 1, {}, /*is_list=*/true}, {1, 1, {name.begin(), name.end()}, /*is_list=*/true}};
    return handle;
  }

  // `finish` gets what stores the new value.
  Value BeginState(const Case& twin, size_t part, const std::string& name, const Coding& coding,
                   std::function<void(const Value&)>& finish) {
    const int tensor = twin.model.StateTensors()[part];
    const int width = twin.model.tensors[tensor].shape[1];
    const Shape shape = RowsOf(batch_, width);
    if (words_.state == StateForm::kZero) {
      finish = [](const Value&) {};
      return words_.form == LayerForm::kLoop ? Zeros(name, shape, coding) : Value();
    }
    if (words_.state == StateForm::kTensors) {
      Array first = std::ranges::find(twin.calls[0].writes, tensor, &Write::tensor)->value;
      first.shape = RowsOf(recipe_.layer.batch.size, width);
      finish = [this, feed = builder_.stream.feeds.size()](const Value& value) {
        builder_.Output(value);
        builder_.stream.feeds[feed].carried_from = value.tensor;
      };
      return builder_.Fed(name, shape, coding, {first});
    }
    const bool converts = coding.scale != 0 && words_.state == StateForm::kVariables;
    const Coding stored = converts ? Coding{LOCKSTEP_FLOAT32, coding.range} : coding;
    variables_.push_back({name, shape, stored});
    const Value handle = Handle(name);
    finish = [=, this](const Value& value) {
      builder_.Emit("ASSIGN_VARIABLE",
                    {handle, converts ? builder_.Unary(Op::kDequantize, value, stored) : value},
                    {});
    };
    const Value value = builder_.NewTensor(name, shape, stored);
    builder_.Emit("READ_VARIABLE", {handle}, {value});
    return converts ? builder_.Unary(Op::kQuantize, value, coding) : value;
  }

  void InitializeVariables() {
    const int subgraph = builder_.Enter();
    for (const auto& [name, shape, coding] : variables_)
      builder_.Emit("ASSIGN_VARIABLE", {Handle(name), Zeros(name, shape, coding)}, {});
    builder_.Leave();
    builder_.Emit("CALL_ONCE", {}, {}, {subgraph});
    std::vector<Node>& nodes = builder_.graph.main().nodes;
    std::ranges::rotate(nodes, nodes.end() - 1);
  }

  Value BuildDirection(const Case& twin, bool backward) {
    const std::string prefix = backward ? "bw_" : "fw_";
    LoweredCell cell(recipe_, twin.model, prefix, builder_);
    State state;
    std::vector<std::function<void(const Value&)>> finishers(cell.codings().size());
    for (size_t part = 0; part < finishers.size(); ++part) {
      state.push_back(BeginState(twin, part, prefix + (part == 0 ? "h" : "c"), cell.codings()[part],
                                 finishers[part]));
    }
    const Value y =
        words_.torch ? TorchSteps(cell, backward, state) : KerasSteps(cell, backward, state);
    for (size_t part = 0; part < state.size(); ++part) finishers[part](state[part]);
    return y;
  }

  // Both return [T, B, O] for a sequence, and else the last h.
  Value TorchSteps(LoweredCell& cell, bool backward, State& state) {
    const Value products = ByStep(cell.InputProduct(x_));
    const int count = products.shape[0];
    std::vector<Value> outputs(count);
    for (int done = 0; done < count; ++done) {
      const int step = backward ? count - 1 - done : done;
      state = cell.Step(count == 1 ? products : Slice(builder_, products, 0, step, 1), state);
      outputs[step] = state[0];
    }
    return IsSequence() ? Concatenate(builder_, outputs, 0) : state[0];
  }

  Value KerasSteps(LoweredCell& cell, bool backward, State& state) {
    if (words_.form == LayerForm::kStep) return (state = cell.Step(x_, state))[0];
    const Value x = backward ? Reverse(builder_, x_) : x_;
    Value y;
    if (words_.form == LayerForm::kLoop) {
      const Shape shape = {IsSequence() ? x.shape[0] : 1, batch_, state[0].shape[1]};
      y = BuildLoop(builder_, cell, x, Zeros("room", shape, state[0].coding), state);
      if (!IsSequence()) return Reshape(builder_, y, state[0].shape);
    } else {
      std::vector<Value> outputs;
      for (const Value& row : Unpack(builder_, x))
        outputs.push_back((state = cell.Step(row, state))[0]);
      if (!IsSequence()) return state[0];
      y = Pack(builder_, outputs);
    }
    return backward ? Reverse(builder_, y) : y;
  }

  const Recipe& recipe_;
  const GraphWords& words_;
  Builder& builder_;
  const int batch_;  // as the file declares it
  Value x_;
  std::vector<Variable> variables_;
};

}  // namespace

void BuildLayer(const Recipe& recipe, Builder& builder) { LayerBuilder(recipe, builder).Build(); }

}  // namespace lockstep::lowered
