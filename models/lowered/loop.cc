#include "models/lowered/loop.h"

#include <algorithm>

#include "models/formats/npy.h"
#include "models/lowered/moves.h"

namespace lockstep::lowered {
namespace {

// Among the loop's variables. The state follows, and x is last.
constexpr int kCounter = 0, kStep = 1, kResults = 2, kFirstOfState = 3;

std::vector<Value> Parameters(Builder& builder, const std::vector<Value>& variables) {
  std::vector<Value> parameters;
  for (const Value& variable : variables)
    parameters.push_back(builder.Input("variable", variable.shape, variable.coding));
  return parameters;
}

int BuildCondition(Builder& builder, const std::vector<Value>& variables) {
  const int subgraph = builder.Enter();
  const std::vector<Value> given = Parameters(builder, variables);
  std::vector<Value> tests;
  for (const int counter : {kCounter, kStep}) {
    tests.push_back(builder.NewTensor("is_less", {}, {kBool}));
    builder.Emit("LESS", {given[counter], builder.Integer(given.back().shape[0])}, {tests.back()});
  }
  const Value goes_on = builder.NewTensor("goes_on", {}, {kBool});
  builder.Emit("LOGICAL_AND", tests, {goes_on});
  builder.Output(goes_on);
  builder.Leave();
  return subgraph;
}

// The rows before it and those behind it are cut out, so two shapes change in each pass.
Value WithRow(Builder& builder, const Value& all, const Value& row, const Value& step,
              const Value& next_step) {
  const auto list_from = [&](const Value& first, int rest) {
    const Value head = Reshape(builder, first, {1});
    return Concatenate(builder, {head, builder.Integers({rest, rest})}, 0);
  };
  const auto slice = [&](const Value& begin, const Value& size) {
    const Value part =
        builder.NewTensor("rows", {kUnknown, all.shape[1], all.shape[2]}, all.coding);
    builder.Emit("SLICE", {all, begin, size}, {part});
    return part;
  };
  const Value zeros = builder.Integers({0, 0, 0}), to_the_end = builder.Integers({-1, -1, -1});
  const Value before = slice(zeros, list_from(step, -1));
  const Value behind = slice(list_from(next_step, 0), to_the_end);
  const Value joined = builder.NewTensor("results", all.shape, all.coding);
  builder.Emit("CONCATENATION", {before, row, behind}, {joined}, {0});
  return joined;
}

int BuildBody(Builder& builder, LoweredCell& cell, const std::vector<Value>& variables) {
  const int subgraph = builder.Enter();
  const std::vector<Value> given = Parameters(builder, variables);
  std::vector<Value> next = given;
  for (const int counter : {kCounter, kStep})
    next[counter] = builder.Binary(Op::kAdd, "counter", given[counter], builder.Integer(1));
  const Value& x = given.back();
  const Value row = builder.NewTensor("x", {x.shape[1], x.shape[2]}, x.coding);
  builder.Emit("GATHER", {x, given[kStep]}, {row}, {0});
  const State state = cell.Step(row, {given.begin() + kFirstOfState, given.end() - 1});
  std::ranges::copy(state, next.begin() + kFirstOfState);
  next[kResults] = Reshape(builder, state[0], {1, state[0].shape[0], state[0].shape[1]});
  if (given[kResults].shape[0] > 1)
    next[kResults] = WithRow(builder, given[kResults], next[kResults], given[kStep], next[kStep]);
  for (const Value& value : next) builder.Output(value);
  builder.Leave();
  return subgraph;
}

}  // namespace

Value BuildLoop(Builder& builder, LoweredCell& cell, const Value& x, const Value& room,
                State& state) {
  std::vector<Value> variables = {builder.Integer(0), builder.Integer(0), room};
  variables.insert(variables.end(), state.begin(), state.end());
  variables.push_back(x);
  const int condition = BuildCondition(builder, variables);
  const int body = BuildBody(builder, cell, variables);
  std::vector<Value> results;
  for (const Value& variable : variables)
    results.push_back(builder.NewTensor("after_loop", variable.shape, variable.coding));
  builder.Emit("WHILE", variables, results, {condition, body});
  state = {results.begin() + kFirstOfState, results.end() - 1};
  return results[kResults];
}

}  // namespace lockstep::lowered
