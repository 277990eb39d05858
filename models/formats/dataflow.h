// A model file as one graph of values, with the bodies of its calls, branches and loops in place.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/formats/tflite_file.h"

namespace lockstep {

// How the name of a custom operator starts.
inline constexpr std::string_view kCustomPrefix = "CUSTOM ";

// What an operator does, as far as the structure of a layer depends on it.
enum class NodeRole : uint8_t {
  kCopy,  // gives all of its first operand, perhaps in another shape or type
  kSum,
  kMul,
  kSigmoid,
  kTanh,    // up to here, they work element by element
  kDense,   // a matrix product, with a bias as its third operand
  kFilter,  // a convolution, or a custom operator, which may have weights too
  kOpaque,  // makes something new of its operands, as pooling or a fused layer does
  kOther,   // moves values, or works on them one by one
};

inline constexpr int kNone = -1;  // for a value or a node

struct Dataflow {
  // Each is written once. Constants with the same bytes are one value.
  struct Value {
    int producer = kNone;  // a node
    int original = kNone;  // the value that this is a copy of, or else itself
    int64_t elements = 0;  // by its stored shape
    bool constant = false;
    bool signal = true;  // as opposed to a count, an index, a shape or a condition
  };

  // An operator. That of a loop or a branch stands wherever two ways to a value meet.
  struct Node {
    const schema::Operator* op;
    NodeRole role;
    std::vector<int> inputs, outputs;  // without the absent ones
    int scope;
  };

  // A loop's body, or a subgraph that nothing calls, such as the main one.
  struct Scope {
    const schema::Operator* loop = nullptr;
    std::vector<int> inputs, outputs;  // empty for a loop
  };

  // In the next pass of a loop, or the next reading of a variable, `state` has the value `next`.
  struct Carry {
    int next, state;
  };

  std::vector<Value> values;
  std::vector<Node> nodes;  // each after those that it reads from, but for the carries
  std::vector<Scope> scopes;
  std::vector<Carry> carries;
};

// Throws InputError if the calls unfold past the file's budget.
Dataflow ReadDataflow(TfliteFile file);

}  // namespace lockstep
