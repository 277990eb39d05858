#include "models/recipe/defects.h"

#include <algorithm>

#include "models/ops/binary.h"
#include "models/ops/dense.h"

namespace lockstep {
namespace {

constexpr int kInput = LOCKSTEP_INPUT_GATE, kForget = LOCKSTEP_FORGET_GATE;

bool IsStep(Mode mode) { return OperatorOf(mode).single_step; }
bool IsSequence(Mode mode) { return IsRecurrent(mode) && !IsStep(mode); }
bool IsBidirectional(Mode mode) { return OperatorOf(mode).is_bidirectional(); }
bool IsGeneralSum(Mode mode) { return IsSum(mode) && IsQuantized(mode) && !IsShiftPath(mode); }
bool IsInt8Add(Mode mode) { return mode == LOCKSTEP_ADD_INT8; }
bool IsIntegerLstm(Mode mode) { return IsLstm(mode) && IsQuantized(mode); }

void Reshape(Tensor& tensor, Shape shape) {
  tensor.shape = std::move(shape);
  tensor.signature.clear();
  if (tensor.data) tensor.data->resize(ElementCount(tensor.shape) * TypeSize(tensor.type), 1);
}

void Grow(Tensor& tensor, int axis, int by = 1) {
  Shape shape = tensor.shape;
  shape[axis] += by;
  Reshape(tensor, shape);
}

void Retype(Tensor& tensor) {
  tensor.type = tensor.type == LOCKSTEP_FLOAT32 ? LOCKSTEP_INT32 : LOCKSTEP_FLOAT32;
  Reshape(tensor, tensor.shape);
}

void SetShapes(Model& model, const Shape& a, const Shape& b) {
  Reshape(*model.Input(binary_input::kA), a);
  Reshape(*model.Input(binary_input::kB), b);
  Reshape(model.tensors[model.outputs[0]], a);
}

void SetScales(Model& model, float a, float b, float y) {
  model.Input(binary_input::kA)->scales = {a};
  model.Input(binary_input::kB)->scales = {b};
  model.tensors[model.outputs[0]].scales = {y};
}

void MakePerChannel(Tensor& tensor) {
  if (tensor.shape.empty() || tensor.shape[0] < 2) Reshape(tensor, {2, 1});
  tensor.scales.resize(tensor.shape[0], 0.5f);
  tensor.zero_points.resize(tensor.shape[0]);
}

// Of two, the backward one, which a runtime is more likely to overlook.
const CellInputs& Cell(const Model& model) { return Info(model.op).cells.back(); }

// Leaves one input of a set that has to be whole or absent.
void KeepOnly(Model& model, std::span<const int> set, int kept) {
  model.inputs.resize(Info(model.op).inputs.size(), kAbsent);
  const int stand_in = model.inputs[Cell(model).bias[kForget]];
  if (model.inputs[kept] == kAbsent) model.inputs[kept] = stand_in;
  for (const int position : set) {
    if (position != kAbsent && position != kept) model.inputs[position] = kAbsent;
  }
}

// With the input gate's W and R, or without them, but with the opposite for its bias.
void MismatchInputGate(Model& model, bool weights) {
  for (const ByGate& set : {Cell(model).w, Cell(model).r}) {
    model.inputs[set[kInput]] = weights ? model.inputs[set[kForget]] : kAbsent;
  }
  model.inputs[Cell(model).bias[kInput]] =
      weights ? kAbsent : model.inputs[Cell(model).bias[kForget]];
}

Tensor& OfOneGate(Model& model, const ByGate& set) {
  return *model.Input(set[set[kForget] == kAbsent ? 0 : kForget]);
}

Tensor& InputWeights(Model& model) { return OfOneGate(model, Cell(model).w); }
Tensor& RecurrentWeights(Model& model) { return OfOneGate(model, Cell(model).r); }
Tensor& Bias(Model& model) { return OfOneGate(model, Cell(model).bias); }
Tensor& State(Model& model) { return model.tensors[model.StateTensors().back()]; }

void AppendAxis(Tensor& tensor, int size) {
  Shape shape = tensor.shape;
  shape.push_back(size);
  Reshape(tensor, shape);
}

// x serves as the auxiliary input too, and W as the auxiliary weights of so many directions.
Tensor& SetAux(Model& model, size_t directions) {
  const OperatorInfo& info = Info(model.op);
  for (size_t direction = 0; direction < info.cells.size(); ++direction) {
    const CellInputs& cell = info.cells[direction];
    for (int gate = 0; gate < 4 && cell.aux_w[gate] != kAbsent; ++gate)
      model.inputs[cell.aux_w[gate]] =
          direction < directions ? model.inputs[cell.w[gate]] : kAbsent;
  }
  model.inputs[info.aux] = model.Add(*model.Input(0));
  return *model.Input(info.aux);
}

bool HasFixedOutputScale(Mode mode) {
  return IsQuantized(mode) && (OpOf(mode) == Op::kLogistic || mode == LOCKSTEP_TANH_INT16);
}

void WidenKeptWeights(Model& model) {
  model.options.keep_num_dims = true;
  Grow(*model.Input(dense_input::kW), 1);
}

Tensor& DenseBias(Model& model) {
  if (Tensor* bias = model.Input(dense_input::kBias)) return *bias;
  model.inputs.resize(dense_input::kBias + 1);
  model.inputs.back() = model.Add({.name = "b", .shape = {model.Input(dense_input::kW)->shape[0]}});
  return model.tensors.back();
}

struct Defect {
  std::string_view name;
  bool (*fits)(Mode);
  void (*plant)(Model&);
};

constexpr Defect kDefects[] = {
    {"shapes", IsBinary, [](Model& m) { SetShapes(m, {2, 3}, {2, 4}); }},
    {"zero-against-two", IsBinary, [](Model& m) { SetShapes(m, {0, 3}, {2, 3}); }},
    {"mixed-types", IsBinary, [](Model& m) { Retype(*m.Input(binary_input::kB)); }},
    {"no-scale", IsInt8Add,
     [](Model& m) {
       for (Tensor& tensor : m.tensors) tensor.scales = {}, tensor.zero_points = {};
     }},
    {"per-channel", IsInt8Add, [](Model& m) { MakePerChannel(*m.Input(binary_input::kA)); }},
    {"output-ratio", IsGeneralSum, [](Model& m) { SetScales(m, 1.5f, 1.5f, 1e-6f); }},
    {"zero-point",
     [](Mode mode) {
       return (Info(mode).name == "int16" && OpOf(mode) != Op::kQuantize) ||
              mode == LOCKSTEP_FC_16X8;
     },
     [](Model& m) { m.Input(binary_input::kA)->zero_points = {3}; }},
    {"shift-broadcast", [](Mode mode) { return mode == LOCKSTEP_ADD_INT16_SHIFT; },
     [](Model& m) { SetShapes(m, {2, 3}, {3}); }},
    {"shift-both", IsShiftPath, [](Model& m) { SetScales(m, 0.5f, 0.25f, 1); }},
    {"shift-left", IsShiftPath, [](Model& m) { SetScales(m, 1, 2, 1); }},
    {"input-count", [](Mode) { return true; },
     [](Model& m) { m.inputs.resize(m.op == Op::kFc ? 1 : m.inputs.size() - 1); }},

    {"output-type", IsActivation, [](Model& m) { Retype(m.tensors[m.outputs[0]]); }},
    {"output-scale", HasFixedOutputScale,
     [](Model& m) { m.tensors[m.outputs[0]].scales[0] *= 1.5f; }},

    {"w-rank", IsDense, [](Model& m) { AppendAxis(*m.Input(dense_input::kW), 1); }},
    {"w-width", IsDense, WidenKeptWeights},
    {"bias-size", IsDense, [](Model& m) { Grow(DenseBias(m), 0); }},
    {"activation", [](Mode mode) { return IsDense(mode) && !IsHybrid(mode); },
     [](Model& m) { m.options.activation = LOCKSTEP_TANH; }},
    {"rank-2-input", IsSequence,
     [](Model& m) { Reshape(*m.Input(0), {m.Input(0)->shape[1], m.Input(0)->shape[2]}); }},
    {"rank-4-input", IsSequence, [](Model& m) { AppendAxis(*m.Input(0), 1); }},
    {"w-width", IsRecurrent, [](Model& m) { Grow(InputWeights(m), 1); }},
    {"r-rows", IsRecurrent, [](Model& m) { Grow(RecurrentWeights(m), 0, -1); }},
    {"r-type", IsRnn, [](Model& m) { Retype(RecurrentWeights(m)); }},
    {"bias-size", IsRecurrent, [](Model& m) { Grow(Bias(m), 0); }},
    {"state-size", IsRecurrent, [](Model& m) { Grow(State(m), 0); }},
    {"state-not-variable", IsRecurrent, [](Model& m) { State(m).is_variable = false; }},
    {"per-channel",
     [](Mode mode) { return IsRecurrent(mode) && (IsHybrid(mode) || IsIntegerLstm(mode)); },
     [](Model& m) { MakePerChannel(InputWeights(m)); }},
    {"w-type", IsLstm, [](Model& m) { Retype(InputWeights(m)); }},
    {"bias-type", IsLstm, [](Model& m) { Retype(Bias(m)); }},
    {"negative-clip", IsLstm, [](Model& m) { m.options.cell_clip = -1; }},
    {"half-cifg", IsLstm,
     [](Model& m) {
       MismatchInputGate(m, true);
       m.inputs[Cell(m).r[kInput]] = kAbsent;
     }},
    {"cifg-with-bias", IsLstm, [](Model& m) { MismatchInputGate(m, false); }},
    {"no-input-bias", IsLstm, [](Model& m) { MismatchInputGate(m, true); }},
    {"partial-peephole", IsLstm,
     [](Model& m) { KeepOnly(m, Cell(m).peephole, Cell(m).peephole[kForget]); }},
    {"partial-norm", [](Mode mode) { return IsLstm(mode) && !IsBidirectional(mode); },
     [](Model& m) { KeepOnly(m, Cell(m).norm, Cell(m).norm[kForget]); }},
    {"bias-without-projection", IsLstm,
     [](Model& m) { KeepOnly(m, {&Cell(m).projection, 1}, Cell(m).projection_bias); }},
    {"intermediates", [](Mode mode) { return PartMode(mode) == LOCKSTEP_LSTM_INT8; },
     [](Model& m) { m.intermediates.pop_back(); }},
    {"cell-scale-range", IsIntegerLstm, [](Model& m) { State(m).scales = {0x1p-17f}; }},
    {"cell-scale-not-pot", IsIntegerLstm, [](Model& m) { State(m).scales = {3e-4f}; }},
    {"rank-3-input", IsStep, [](Model& m) { AppendAxis(*m.Input(0), 256); }},
    {"output-count", IsBidirectional, [](Model& m) { m.options.merge_outputs ^= true; }},
    {"aux-one-direction", IsBidirectional, [](Model& m) { SetAux(m, 1); }},
    {"aux-weights-alone", IsBidirectional,
     [](Model& m) {
       SetAux(m, 2);
       m.inputs[Info(m.op).aux] = kAbsent;
     }},
    {"aux-rows", IsBidirectional, [](Model& m) { Grow(SetAux(m, 2), 1); }},
    {"aux-width", IsBidirectional, [](Model& m) { Grow(SetAux(m, 0), 2); }},
};

const Defect* Find(const Recipe& recipe) {
  const auto* found = std::ranges::find_if(kDefects, [&](const Defect& defect) {
    return defect.name == recipe.invalid && defect.fits(recipe.mode);
  });
  return found == std::end(kDefects) ? nullptr : found;
}

}  // namespace

std::vector<std::string_view> DefectNames(Mode mode) {
  std::vector<std::string_view> names;
  for (const Defect& defect : kDefects) {
    if (defect.fits(mode)) names.push_back(defect.name);
  }
  return names;
}

bool DefectFits(const Recipe& recipe) { return Find(recipe) && !recipe.binary.same; }

void PlantDefect(const Recipe& recipe, Case& test) {
  Find(recipe)->plant(test.model);
  // One call is enough to see a crash, and its values only have to fit the changed tensors.
  Call call;
  for (const int index : test.model.FedTensors()) {
    const Tensor& tensor = test.model.tensors[index];
    Array value = Array::Zeros(tensor.type, tensor.shape);
    for (int64_t at = 0; at < value.size(); ++at) value.SetInteger(at, 1);
    call.writes.push_back({index, std::move(value)});
  }
  test.calls = {std::move(call)};
  test.in_place = kAbsent;
}

}  // namespace lockstep
