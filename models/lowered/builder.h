// Builds a graph in a recipe's arithmetic. As in models/recipe/expand.h, it uses only operations
// whose results IEEE 754 fixes. So ranges are estimated, and not calibrated.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/random.h"
#include "models/graph/graph.h"
#include "models/recipe/recipe.h"

namespace lockstep::lowered {

// How a tensor holds real values.
struct Coding {
  Type type = LOCKSTEP_FLOAT32;
  double range = 1;  // which few of their magnitudes exceed
  float scale = 0;   // 0 unless it is quantized
  int zero_point = 0;
};

// A tensor of the subgraph in hand. Without one it stands for zeros, which a converter folds away.
struct Value {
  explicit operator bool() const { return tensor != kAbsent; }

  int tensor = kAbsent;
  Shape shape;  // with kUnknown where it may be resized
  Coding coding;
};

// In float32. The name sets them apart from all others in the graph.
struct Weights {
  std::string name;
  Array matrix;
  std::optional<Array> bias;
  std::string use;  // tells apart the biases and results of one matrix
};

double LargestIn(const Array& reals);

class Builder {
 public:
  explicit Builder(const Recipe& recipe);

  // The same for one name and range, so that each step can leave a state as it came.
  Coding CodingFor(std::string_view name, double range) const;
  Coding CodingOfResult(Op activation) const;

  // Goes on in a new subgraph, whose index it returns, until Leave returns to the first.
  int Enter();
  void Leave() { current_ = 0; }

  Value NewTensor(std::string_view name, Shape shape, Coding coding);
  Value Input(std::string_view name, Shape shape, Coding coding);
  // An input of the first subgraph, with real values for each frame or one for all.
  Value Fed(std::string_view name, Shape shape, Coding coding, const std::vector<Array>& reals);
  // Once, however often it is asked for.
  void Output(const Value& value);
  // These are made once for a name, or for a list.
  Value Constant(const std::string& name, const Array& reals, std::optional<Coding> coding = {});
  Value Integers(const std::vector<int>& values);
  Value Integer(int value);

  Value Dense(const Value& x, const Weights& weights, std::optional<Coding> coding = {},
              bool keep_num_dims = false);
  Value Binary(Op op, std::string_view name, Value a, Value b, std::optional<Coding> coding = {});
  Value Unary(Op op, const Value& a, std::optional<Coding> coding = {});
  // For the next FULLY_CONNECTED or binary operator alone.
  void FuseIntoNext(Activation activation) { activation_ = activation; }

  // Any other operator of the table in builder.cc. Its options have 4 bytes each.
  Node& Emit(std::string_view op, const std::vector<Value>& inputs,
             const std::vector<Value>& outputs, const std::vector<int32_t>& options = {});

  Graph graph;
  Stream stream;

 private:
  Subgraph& subgraph() { return graph.subgraphs[current_]; }
  Value Stored(const std::string& name, Array codes, Coding coding, std::vector<float> scales = {});
  void EmitOurs(Op op, const std::vector<Value>& inputs, const Value& output, Options options);

  const Recipe recipe_;
  const Random random_;
  int current_ = 0;
  Activation activation_ = LOCKSTEP_NONE;
  std::map<std::pair<int, std::string>, Value> constants_;  // by subgraph and name
};

}  // namespace lockstep::lowered
