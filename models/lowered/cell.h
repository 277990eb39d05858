// One step of an LSTM, a GRU or an RNN, spelled as Keras 3 or litert-torch spells it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "models/lowered/builder.h"

namespace lockstep::lowered {

using State = std::vector<Value>;  // h, and in an LSTM c

class LoweredCell {
 public:
  // `twin` is the model of FusedTwin, and `prefix` starts the names of the weights.
  LoweredCell(const Recipe& recipe, const Model& twin, std::string prefix, Builder& builder);

  // Of the parts of its state.
  const std::vector<Coding>& codings() const { return codings_; }

  // litert-torch multiplies all steps of x at once, and then gives Step each one's product.
  Value InputProduct(const Value& x);
  State Step(const Value& input, const State& state);

 private:
  Array Vector(int position) const;
  Array Stacked(std::span<const int> positions) const;
  std::vector<Value> Cut(const Value& all, int count, int unread = kAbsent);
  Value Activated(Op op, const Value& argument);
  Value Arguments(const Value& input, const Value& h);
  State LstmStep(const Value& input, const State& state);
  std::vector<Value> RecurrentTerms(const Value& h);
  Value GruStep(const Value& input, const Value& h);

  const Recipe& recipe_;
  const Model& twin_;
  const CellInputs& cell_;
  const std::string prefix_;
  Builder& builder_;
  Weights w_, r_;
  std::vector<Coding> codings_;
};

}  // namespace lockstep::lowered
