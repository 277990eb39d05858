// Finding recurrent layers, and only those, in graphs that are built here.
#include "models/formats/recurrent_layers.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <functional>

#include "base/testing.h"
#include "base/words.h"
#include "models/formats/builtin_names.h"
#include "models/formats/coverage.h"

namespace lockstep {
namespace {

using flatbuffers::Offset;
using Tensors = std::vector<int>;

// Operators go into the subgraph that is being built, and their results have eight elements.
class Net {
 public:
  struct Options {
    schema::Options type = schema::Options::NONE;
    Offset<void> table;
  };

  int Tensor(int size = 8, Type type = LOCKSTEP_FLOAT32, int buffer = 0) {
    const Shape shape = {1, size};
    std::vector<Offset<schema::Tensor>>& tensors = open_.back().tensors;
    tensors.push_back(
        schema::CreateTensorDirect(builder, &shape, static_cast<int8_t>(type), buffer));
    return static_cast<int>(tensors.size()) - 1;
  }
  int Input(int size = 8, Type type = LOCKSTEP_FLOAT32) {
    return open_.back().inputs.emplace_back(Tensor(size, type));
  }
  // Each has a buffer of its own. Those of one letter have the same bytes.
  int Constant(uint8_t letter) {
    const Bytes data(4, letter);
    buffers_.push_back(schema::CreateBufferDirect(builder, &data));
    return Tensor(1, LOCKSTEP_FLOAT32, static_cast<int>(buffers_.size()) - 1);
  }

  void Apply(const std::string& name, const Tensors& inputs, const Tensors& outputs,
             Options options) {
    const std::vector<std::string_view> names = Split(kBuiltinNames, " ");
    const bool custom = std::ranges::count(names, name) == 0;
    const auto code = std::ranges::find(names, custom ? "CUSTOM" : name) - names.begin();
    codes_.push_back(schema::CreateOperatorCodeDirect(builder, 0, custom ? name.c_str() : nullptr,
                                                      1, static_cast<int>(code)));
    open_.back().operators.push_back(schema::CreateOperatorDirect(
        builder, codes_.size() - 1, &inputs, &outputs, options.type, options.table));
  }
  int operator()(const std::string& name, const Tensors& inputs, int size = 8,
                 Type type = LOCKSTEP_FLOAT32) {
    const int output = Tensor(size, type);
    Apply(name, inputs, {output}, {});
    return output;
  }
  int Dense(int x, uint8_t weights) {
    const int w = (*this)("DEQUANTIZE", {Constant(weights)}, 8, weight_type);
    return (*this)("FULLY_CONNECTED", {x, w, kAbsent});
  }
  int Variable(const char* name) {
    const int handle = Tensor();
    Apply("VAR_HANDLE", {}, {handle},
          {schema::Options::VariableOptions,
           schema::CreateVariableOptionsDirect(builder, "", name).Union()});
    return handle;
  }

  // `body` returns the outputs.
  int Subgraph(const std::function<Tensors()>& body) {
    const size_t index = subgraphs_.size();
    subgraphs_.emplace_back();
    open_.emplace_back();
    const Tensors outputs = body();
    const Open& open = open_.back();
    subgraphs_[index] = schema::CreateSubgraphDirect(builder, &open.tensors, &open.inputs, &outputs,
                                                     &open.operators);
    open_.pop_back();
    return static_cast<int>(index);
  }
  int Call(int callee, const Tensors& inputs) {
    const int output = Tensor();
    Apply("CALL", inputs, {output},
          {schema::Options::CallOptions, schema::CreateCallOptions(builder, callee).Union()});
    return output;
  }
  // Carries a counter, a state and the sequence. `step` gets a row of that, and the state.
  int Loop(int sequence, const std::function<int(int, int)>& step) {
    const int body = Subgraph([&]() -> Tensors {
      const int count = Input(1, LOCKSTEP_INT32), state = Input(), rows = Input(40);
      const int next = step((*this)("GATHER", {rows, count}), state);
      return {(*this)("ADD", {count, Constant(1)}, 1, LOCKSTEP_INT32), next, rows};
    });
    const Tensors results = {Tensor(1, LOCKSTEP_INT32), Tensor(), Tensor(40)};
    Apply("WHILE", {Constant(0), Constant(0), sequence}, results,
          {schema::Options::WhileOptions, schema::CreateWhileOptions(builder, 0, body).Union()});
    return results[1];
  }

  Bytes Finish() {
    builder.Finish(schema::CreateModelDirect(builder, 3, &codes_, &subgraphs_, "", &buffers_),
                   "TFL3");
    return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
  }

  flatbuffers::FlatBufferBuilder builder;
  Type weight_type = LOCKSTEP_FLOAT16;  // which no mode has, so that every layer is unchecked

 private:
  struct Open {
    std::vector<Offset<schema::Tensor>> tensors;
    std::vector<Offset<schema::Operator>> operators;
    Tensors inputs;
  };

  std::deque<Open> open_;
  std::vector<Offset<schema::Buffer>> buffers_ = {schema::CreateBuffer(builder)};
  std::vector<Offset<schema::OperatorCode>> codes_;
  std::vector<Offset<schema::Subgraph>> subgraphs_;
};

class Layers : public testing::Test {
 protected:
  // The phrase for the model's recurrent layers. It is empty just if no operator is marked as one.
  std::string Found(const std::function<Tensors()>& main) {
    net = Net();
    net.Subgraph(main);
    const Bytes bytes = net.Finish();
    const TfliteFile file(bytes);
    const ModelCoverage coverage = SurveyOthers(file, FindRecurrentLayers(file));
    return std::ranges::any_of(coverage.unchecked, &Unchecked::recurrent) ? coverage.among : "";
  }

  int Sum(int x, int h, uint8_t gate) {
    return net("ADD", {net.Dense(x, gate), net.Dense(h, gate + 100)});
  }
  int Gate(int x, int h, uint8_t gate) { return net("LOGISTIC", {Sum(x, h, gate)}); }
  int Rnn(int x, int h, const char* activation = "TANH") {
    return net(activation, {Sum(x, h, 'h')});
  }
  int Gru(int x, int h) {
    const int z = Gate(x, h, 'z'), reset = net("MUL", {Gate(x, h, 'r'), net.Dense(h, 'R')});
    const int n = net("TANH", {net("ADD", {net.Dense(x, 'W'), reset})});
    return net("ADD", {net("MUL", {z, h}), net("MUL", {net("SUB", {net.Constant(1), z}), n})});
  }
  int Lstm(int x, int h, int& c, const char* activation = "TANH") {
    c = net("ADD", {net("MUL", {Gate(x, h, 'f'), c}),
                    net("MUL", {Gate(x, h, 'i'), net(activation, {Sum(x, h, 'g')})})});
    return net("MUL", {Gate(x, h, 'o'), net(activation, {c})});
  }

  std::string Unrolled(int steps, const std::function<int(int, int)>& step) {
    return Found([&]() -> Tensors {
      const int sequence = net.Input(8 * steps);
      int h = net.Constant(0);
      for (int t = 0; t < steps; ++t) h = step(net("STRIDED_SLICE", {sequence}), h);
      return {net.Dense(h, 'y')};
    });
  }
  std::string Looped(const std::function<int(int, int)>& step) {
    return Found([&]() -> Tensors { return {net.Loop(net.Input(40), step)}; });
  }

  Net net;
};

TEST_F(Layers, AreFoundUnrolled) {
  const std::string rnn = "some that look like an RNN, unrolled";
  for (const char* activation : {"TANH", "RELU", "RESHAPE"})
    EXPECT_EQ(Unrolled(3, [&](int x, int h) { return Rnn(x, h, activation); }), rnn);
  EXPECT_EQ(Unrolled(5000, [&](int x, int h) { return Rnn(x, h); }), rnn);
  EXPECT_EQ(Unrolled(3, [&](int x, int h) { return net.Dense(net("CONCATENATION", {x, h}), 'W'); }),
            rnn);
  EXPECT_EQ(Unrolled(3,
                     [&](int x, int h) {
                       return net("FULLY_CONNECTED", {x, net.Constant('W'),
                                                      net("BATCH_MATMUL", {net.Constant('R'), h})});
                     }),
            rnn);
  EXPECT_EQ(Found([&]() -> Tensors {
              const int x = net.Input(16), first = net("RELU", {net.Dense(net("SLICE", {x}), 'h')});
              return {Rnn(net("SLICE", {x}), first, "RELU")};
            }),
            rnn)
      << "two steps, with the zero state folded away";

  EXPECT_EQ(Unrolled(3, [&](int x, int h) { return Gru(x, h); }),
            "some that look like a GRU, unrolled");
  for (const auto& [activation, cell] : {std::pair{"TANH", "an LSTM"}, {"RELU", "a gated cell"}}) {
    int c = kAbsent;
    EXPECT_EQ(Unrolled(3, [&](int x, int h) { return Lstm(x, h, c, activation); }),
              std::string("some that look like ") + cell + ", unrolled");
  }
}

TEST_F(Layers, AreFoundInLoops) {
  const std::string rnn = "some in 1 WHILE loop that looks like an RNN";
  EXPECT_EQ(Looped([&](int x, int h) { return Rnn(x, h, "RELU"); }), rnn);
  EXPECT_EQ(Looped([&](int x, int h) { return Gru(x, h); }),
            "some in 1 WHILE loop that looks like a GRU");
  EXPECT_EQ(Looped([&](int x, int h) {
              return net("ADD", {net.Dense(x, 'W'), net("MUL", {h, net.Constant('u')})});
            }),
            rnn)
      << "diagonal";
  EXPECT_EQ(Looped([&](int x, int h) {
              return net("ADD", {x, net("FlexMatMul", {h, net.Constant('R')})});
            }),
            rnn);
  EXPECT_EQ(Looped([&](int x, int h) {
              const int cell = net.Subgraph([&]() -> Tensors {
                const int own_x = net.Input();
                return {Rnn(own_x, net.Input())};
              });
              return net.Call(cell, {x, h});
            }),
            rnn);
  EXPECT_EQ(Looped([&](int rows, int) {
              return net.Loop(rows, [&](int x, int h) { return Rnn(x, h); });
            }),
            rnn);
}

TEST_F(Layers, AreFoundAsOneStep) {
  const std::string rnn = "some that look like one step of an RNN";
  EXPECT_EQ(Found([&]() -> Tensors {
              const int x = net.Input(5), h = Rnn(x, net("QUANTIZE", {net.Input()}), "RELU");
              return {net.Dense(h, 'y'), net("DEQUANTIZE", {h})};
            }),
            rnn);
  EXPECT_EQ(Found([&]() -> Tensors {
              const int x = net.Input(5), h = Rnn(x, net("READ_VARIABLE", {net.Variable("h")}));
              net.Apply("ASSIGN_VARIABLE", {net.Variable("h"), h}, {}, {});
              return {net.Dense(h, 'y')};
            }),
            rnn);
  EXPECT_EQ(Found([&]() -> Tensors {
              int c = net.Constant(0);
              return {net.Dense(Lstm(net.Input(), c, c), 'y')};
            }),
            "some that look like one step of an LSTM");
}

TEST_F(Layers, AreUncheckedOnlyForArithmeticOfTheirOwn) {
  const auto with = [&](const char* before, const char* inside, const char* behind) {
    return Found([&]() -> Tensors {
      net.weight_type = LOCKSTEP_FLOAT32;
      const auto step = [&](int x, int h) { return Rnn(x, net("RESHAPE", {h}), inside); };
      return {net(behind, {net.Dense(net.Loop(net(before, {net.Input(40)}, 40), step), 'y')})};
    });
  };
  EXPECT_EQ(with("SQRT", "TANH", "SOFTMAX"), "");
  EXPECT_EQ(with("SQRT", "RELU", "SOFTMAX"), "some in 1 WHILE loop that looks like an RNN");
  EXPECT_EQ(Found([&]() -> Tensors {
              net.weight_type = LOCKSTEP_FLOAT32;
              const int x = net.Input(5);
              return {Rnn(x, net.Input(), "ELU")};
            }),
            "some that look like one step of an RNN");
}

TEST_F(Layers, AreFoundByAnOperatorsName) {
  const auto alone = [&](const char* name) {
    return Found([&]() -> Tensors { return {net(name, {net.Input()})}; });
  };
  for (const char* name :
       {"SVDF", "FlexBlockLSTM", "unidirectional_sequence_gru", "FlexCudnnRNNV3"})
    EXPECT_EQ(alone(name), std::string("1 ") + name);
  for (const char* name : {"edgetpu-custom-op", "ethos-u", "DISPATCH_OP"})
    EXPECT_NE(alone(name).find("cannot see into"), std::string::npos);
  for (const char* name : {"SignalRfft", "TFLite_Detection_PostProcess", "ResizeBilinearNN"})
    EXPECT_EQ(alone(name), "");
}

TEST_F(Layers, AreNotSeenInFeedForwardBlocks) {
  const auto gate = [&](int x, int by) { return net("MUL", {x, net("LOGISTIC", {by})}); };
  const std::pair<const char*, std::function<int(int, uint8_t)>> blocks[] = {
      {"residual",
       [&](int x, uint8_t w) { return net("ADD", {x, net("TANH", {net.Dense(x, w)})}); }},
      {"equal weights", [&](int x, uint8_t) { return net("RELU", {net.Dense(x, 'W')}); }},
      {"a shared block",
       [&](int x, uint8_t) { return net("ADD", {x, net.Dense(net.Dense(x, 'A'), 'B')}); }},
      {"swish, squeeze and excite",
       [&](int x, uint8_t w) {
         const int y = net("CONV_2D", {x, net.Constant(w)}), swish = gate(y, y);
         return gate(swish, net.Dense(net("MEAN", {swish}), w + 1));
       }},
      {"WaveNet",
       [&](int x, uint8_t w) {
         return net("ADD", {x, gate(net("TANH", {net.Dense(x, w)}), net.Dense(x, w + 1))});
       }},
      {"highway",
       [&](int x, uint8_t w) {
         const int change = net("SUB", {net("TANH", {net.Dense(x, w)}), x});
         return net("ADD", {x, gate(change, net.Dense(x, w + 1))});
       }},
  };
  for (const auto& [name, block] : blocks) {
    EXPECT_EQ(Found([&]() -> Tensors {
                int x = net.Input();
                for (const uint8_t weights : {10, 20, 30, 40}) x = block(x, weights);
                return {x};
              }),
              "")
        << name;
  }
  EXPECT_EQ(Found([&]() -> Tensors {
              return {net("SUB", {net.Dense(net.Dense(net.Input(), 'A'), 'B'),
                                  net.Dense(net.Dense(net.Input(), 'A'), 'B')})};
            }),
            "")
      << "twin towers";
  EXPECT_EQ(Found([&]() -> Tensors {
              return {net.Dense(net("CONCATENATION", {net.Input(), net.Input(3)}), 'W')};
            }),
            "")
      << "a regression on two inputs";
}

TEST_F(Layers, AreNotSeenWhereSomethingElseIsCarried) {
  EXPECT_EQ(Looped([&](int x, int) { return x; }), "") << "a counter";
  EXPECT_EQ(Looped([&](int x, int list) {
              return net("FlexTensorListSetItem", {list, net("TANH", {net.Dense(x, 'W')})});
            }),
            "")
      << "a dense layer for each row";
  EXPECT_EQ(Looped([&](int x, int mean) {
              return net("ADD", {x, net("MUL", {mean, net.Constant('a')})});
            }),
            "")
      << "smoothing";
  EXPECT_EQ(Found([&]() -> Tensors {
              int x = net.Input();
              for (const char* name : {"first", "second"}) {
                const int window =
                    net("CONCATENATION", {net("READ_VARIABLE", {net.Variable(name)}), x});
                net.Apply("ASSIGN_VARIABLE", {net.Variable(name), net("SLICE", {window})}, {}, {});
                x = net.Dense(window, name[0]);
              }
              return {x};
            }),
            "")
      << "the delay lines of a streaming network";
  EXPECT_EQ(Found([&]() -> Tensors {
              const int x = net.Input(), w = net("READ_VARIABLE", {net.Variable("w")});
              const int slope = net("BATCH_MATMUL", {x, net("FULLY_CONNECTED", {x, w})});
              net.Apply(
                  "ASSIGN_VARIABLE",
                  {net.Variable("w"), net("SUB", {w, net("MUL", {slope, net.Constant('r')})})}, {},
                  {});
              return {};
            }),
            "")
      << "training";
}

TEST_F(Layers, CallsThatNeverEndAreCutShort) {
  EXPECT_EQ(Found([&]() -> Tensors { return {net.Call(0, {net.Call(7, {net.Input()})})}; }), "");
  const std::function<Tensors(int)> doubling = [&](int depth) -> Tensors {
    const int x = net.Input();
    if (depth == 0) return {x};
    const int callee = net.Subgraph([&] { return doubling(depth - 1); });
    return {net.Call(callee, {net.Call(callee, {x})})};
  };
  EXPECT_TRUE(Refuses([&] { Found([&] { return doubling(50); }); }, "past the limit"));
}

}  // namespace
}  // namespace lockstep
