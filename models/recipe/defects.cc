#include "models/recipe/defects.h"

#include <algorithm>

#include "models/ops/add.h"
#include "models/ops/lstm.h"

namespace lockstep {
namespace {

namespace lstm = lstm_input;
constexpr int kInput = LOCKSTEP_INPUT_GATE, kForget = LOCKSTEP_FORGET_GATE;

bool IsAdd(Mode mode) { return OpOf(mode) == Op::kAdd; }
bool IsRnn(Mode mode) { return OpOf(mode) == Op::kRnn; }
bool IsLstm(Mode mode) { return OpOf(mode) == Op::kLstm; }
bool IsSequence(Mode mode) { return IsRnn(mode) || IsLstm(mode); }
bool IsShiftAdd(Mode mode) { return mode == LOCKSTEP_ADD_INT16_SHIFT; }
bool IsGeneralAdd(Mode mode) { return IsAdd(mode) && IsQuantized(mode) && !IsShiftAdd(mode); }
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
  Reshape(*model.Input(add_input::kA), a);
  Reshape(*model.Input(add_input::kB), b);
  Reshape(model.tensors[model.outputs[0]], a);
}

void SetScales(Model& model, float a, float b, float y) {
  model.Input(add_input::kA)->scales = {a};
  model.Input(add_input::kB)->scales = {b};
  model.tensors[model.outputs[0]].scales = {y};
}

void MakePerChannel(Tensor& tensor) {
  if (tensor.shape.empty() || tensor.shape[0] < 2) Reshape(tensor, {2, 1});
  tensor.scales.resize(tensor.shape[0], 0.5f);
  tensor.zero_points.resize(tensor.shape[0]);
}

// Leaves one input of a set that has to be whole or absent.
void KeepOnly(Model& model, std::span<const int> set, int kept) {
  model.inputs.resize(lstm::kCount, kAbsent);
  const int stand_in = model.inputs[lstm::kBias[kForget]];
  if (model.inputs[kept] == kAbsent) model.inputs[kept] = stand_in;
  for (const int position : set) {
    if (position != kAbsent && position != kept) model.inputs[position] = kAbsent;
  }
}

// With the input gate's W and R, or without them, but with the opposite for its bias.
void MismatchInputGate(Model& model, bool weights) {
  for (const int* set : {lstm::kW, lstm::kR}) {
    model.inputs[set[kInput]] = weights ? model.inputs[set[kForget]] : kAbsent;
  }
  model.inputs[lstm::kBias[kInput]] = weights ? kAbsent : model.inputs[lstm::kBias[kForget]];
}

Tensor& W(Model& model) { return *model.Input(model.op == Op::kRnn ? 1 : lstm::kW[kForget]); }
Tensor& R(Model& model) { return *model.Input(model.op == Op::kRnn ? 2 : lstm::kR[kForget]); }
Tensor& Bias(Model& model) { return *model.Input(model.op == Op::kRnn ? 3 : lstm::kBias[kForget]); }
Tensor& State(Model& model) { return model.tensors[model.StateTensors().back()]; }

struct Defect {
  std::string_view name;
  bool (*fits)(Mode);
  void (*plant)(Model&);
};

// Rows are only ever appended.
constexpr Defect kDefects[] = {
    {"shapes", IsAdd, [](Model& m) { SetShapes(m, {2, 3}, {2, 4}); }},
    {"zero-against-two", IsAdd, [](Model& m) { SetShapes(m, {0, 3}, {2, 3}); }},
    {"mixed-types", IsAdd, [](Model& m) { Retype(*m.Input(add_input::kB)); }},
    {"no-scale", IsInt8Add,
     [](Model& m) {
       for (Tensor& tensor : m.tensors) tensor.scales = {}, tensor.zero_points = {};
     }},
    {"per-channel", IsInt8Add, [](Model& m) { MakePerChannel(*m.Input(add_input::kA)); }},
    {"output-ratio", IsGeneralAdd, [](Model& m) { SetScales(m, 1.5f, 1.5f, 1e-6f); }},
    {"zero-point", [](Mode mode) { return mode == LOCKSTEP_ADD_INT16; },
     [](Model& m) { m.Input(add_input::kA)->zero_points = {3}; }},
    {"shift-broadcast", IsShiftAdd, [](Model& m) { SetShapes(m, {2, 3}, {3}); }},
    {"shift-both", IsShiftAdd, [](Model& m) { SetScales(m, 0.5f, 0.25f, 1); }},
    {"shift-left", IsShiftAdd, [](Model& m) { SetScales(m, 1, 2, 1); }},
    {"input-count", [](Mode) { return true; }, [](Model& m) { m.inputs.pop_back(); }},
    {"rank-2-input", IsSequence,
     [](Model& m) { Reshape(*m.Input(0), {m.Input(0)->shape[1], m.Input(0)->shape[2]}); }},
    {"rank-4-input", IsSequence,
     [](Model& m) {
       Shape shape = m.Input(0)->shape;
       shape.push_back(1);
       Reshape(*m.Input(0), shape);
     }},
    {"w-width", IsSequence, [](Model& m) { Grow(W(m), 1); }},
    {"r-rows", IsSequence, [](Model& m) { Grow(R(m), 0, -1); }},
    {"r-type", IsRnn, [](Model& m) { Retype(R(m)); }},
    {"bias-size", IsSequence, [](Model& m) { Grow(Bias(m), 0); }},
    {"state-size", IsSequence, [](Model& m) { Grow(State(m), 0); }},
    {"state-not-variable", IsSequence, [](Model& m) { State(m).is_variable = false; }},
    {"per-channel", [](Mode mode) { return IsHybrid(mode) || IsIntegerLstm(mode); },
     [](Model& m) { MakePerChannel(W(m)); }},
    {"w-type", IsLstm, [](Model& m) { Retype(W(m)); }},
    {"bias-type", IsLstm, [](Model& m) { Retype(Bias(m)); }},
    {"negative-clip", IsLstm, [](Model& m) { m.options.cell_clip = -1; }},
    {"half-cifg", IsLstm,
     [](Model& m) {
       MismatchInputGate(m, true);
       m.inputs[lstm::kR[kInput]] = kAbsent;
     }},
    {"cifg-with-bias", IsLstm, [](Model& m) { MismatchInputGate(m, false); }},
    {"no-input-bias", IsLstm, [](Model& m) { MismatchInputGate(m, true); }},
    {"partial-peephole", IsLstm,
     [](Model& m) { KeepOnly(m, lstm::kPeephole, lstm::kPeephole[kForget]); }},
    {"partial-norm", IsLstm, [](Model& m) { KeepOnly(m, lstm::kNorm, lstm::kNorm[kForget]); }},
    {"bias-without-projection", IsLstm,
     [](Model& m) { KeepOnly(m, {&lstm::kProjection, 1}, lstm::kProjectionBias); }},
    {"intermediates", [](Mode mode) { return mode == LOCKSTEP_LSTM_INT8; },
     [](Model& m) { m.intermediates.pop_back(); }},
    {"cell-scale-range", IsIntegerLstm, [](Model& m) { State(m).scales = {0x1p-17f}; }},
    {"cell-scale-not-pot", IsIntegerLstm, [](Model& m) { State(m).scales = {3e-4f}; }},
};

const Defect* Find(const Recipe& recipe) {
  const auto* found = std::ranges::find_if(kDefects, [&](const Defect& defect) {
    return defect.name == recipe.invalid && defect.fits(recipe.mode);
  });
  return found == std::end(kDefects) ? nullptr : found;
}

}  // namespace

std::vector<std::string_view> DefectNames(Mode mode, size_t rows) {
  std::vector<std::string_view> names;
  for (const Defect& defect : std::span(kDefects).first(std::min(rows, std::size(kDefects)))) {
    if (defect.fits(mode)) names.push_back(defect.name);
  }
  return names;
}

bool DefectFits(const Recipe& recipe) { return Find(recipe) && !recipe.same; }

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
