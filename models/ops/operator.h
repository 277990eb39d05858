// What each operator's inputs and outputs are, and the rules of its kind for them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/ops/model.h"

namespace lockstep {

class Checker;
struct Decoder;

enum class InputRole : uint8_t { kValue, kWeight, kState };

struct InputInfo {
  std::string_view name;  // in the equations
  InputRole role = InputRole::kWeight;
};

struct Inferred {
  Type type;
  Shape shape;

  bool operator==(const Inferred&) const = default;
};

// Which of a tensor's two shapes to infer from.
using ShapeGetter = const Shape& (*)(const Tensor&);

struct Operands {
  std::span<const InputInfo> inputs;
  size_t old_input_count = 0;                 // that files may have instead
  std::span<const std::string_view> outputs;  // merge_outputs leaves only the first
  std::span<const CellInputs> cells;          // the forward one first
  int aux = kAbsent;                          // the position of the auxiliary input
};

// One for each kind, in the kind's own file.
struct KindRules {
  Operands (*operands)(const OperatorRow&);
  Activation usual_activation;
  bool retypes_outputs = false;  // a runtime overrules their stored types, as it does their shapes

  // These two are safe on an invalid model, and return nothing if its operands do not fit.
  std::optional<Mode> (*mode)(const Model&);
  std::vector<Inferred> (*infer)(const Model&, ShapeGetter);
  // Gives the unknown sizes of inputs the values that other operands dictate. Inference succeeded.
  void (*settle)(Model&, std::span<const Inferred> declared);
  // May assume sound indices, the right number of operands, and sizes within the limits.
  void (*validate)(Checker&);
  // The rest take a valid model.
  void (*decode)(const Decoder&, lockstep_op&);
  // A letter for each axis of an input. Axes with one letter have one size, or else broadcast.
  std::string (*axes)(const Model&, int position);
  // Whether a call may change this axis of an input, given the declared outputs.
  bool (*may_resize)(const Model&, int position, int axis, std::span<const Inferred> declared);
};

extern const KindRules kBinaryRules, kUnaryRules, kDenseRules, kRecurrentRules;

struct OperatorInfo : OperatorRow, Operands, KindRules {};

const OperatorInfo& Info(Op op);

// How many a valid model has.
inline size_t OutputCount(const Model& model) {
  return model.options.merge_outputs ? 1 : Info(model.op).outputs.size();
}

std::vector<std::string_view> OpNames();
// "lstm hybrid-asym"
std::string ModeName(Mode mode);

// Past the end of the operator's lists, as in an invalid model, these give "input 7" and so on.
std::string InputName(Op op, size_t position);
std::string OutputName(Op op, size_t position);
std::vector<std::string> StateNames(Op op);

const std::vector<int>& PositionsOf(Op op, InputRole role);
inline bool HasState(Op op) { return !PositionsOf(op, InputRole::kState).empty(); }
// Of a tensor among the inputs of a valid model.
InputRole RoleOf(const Model& model, int tensor);

// The mode that the tensors' types and the options select, if any. Safe on an invalid model.
inline std::optional<Mode> ModeOf(const Model& model) { return Info(model.op).mode(model); }
std::optional<Mode> FindMode(Op op, Type values, Type weights, bool asymmetric);
std::optional<Mode> FindMode(Op op, std::string_view arithmetic);

}  // namespace lockstep
