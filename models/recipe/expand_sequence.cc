#include <algorithm>
#include <bit>
#include <cmath>

#include "base/hot.h"
#include "models/ops/instance.h"
#include "models/ops/lstm.h"
#include "models/ops/sequence.h"
#include "models/recipe/expand.h"
#include "models/recipe/rules.h"
#include "models/recipe/sequence_values.h"
#include "models/recipe/weight_values.h"

namespace lockstep {
namespace {

// How a tensor's units become its values.
struct Source {
  Part part;
  double gain;  // for a float or a bias; in other integers a unit of 1 is `levels` codes
  int levels = 0;
  int state_width = 0;  // of a row, which a flat state does not show
  double limit = 0;     // of an integer bias's codes, if not the usual one
};

// The options and sizes of one cell: the forward (0) or the backward one.
Recipe CellRecipe(Recipe recipe, size_t direction) {
  const Directions other = direction == 0 ? Directions::kBackward : Directions::kForward;
  if (direction == 1 && recipe.layer.backward_cells > 0)
    recipe.layer.cells = recipe.layer.backward_cells;
  if (recipe.layer.cifg_only == other) recipe.layer.cifg = false;
  if (recipe.layer.peephole_only == other) recipe.layer.peephole = false;
  if (recipe.layer.projection_only == other) recipe.layer.outputs = 0;
  return recipe;
}

LOCKSTEP_HOT void RoundToBytes(std::span<const double> values, int8_t* bytes) {
  for (size_t j = 0; j < values.size(); ++j)
    bytes[j] =
        static_cast<int8_t>(std::clamp(values[j] + std::copysign(0.5, values[j]), -128.0, 127.0));
}

class Expansion {
 public:
  explicit Expansion(const Recipe& recipe)
      : recipe_(recipe),
        random_(Random(recipe.seed).Fork("sequence")),
        integer_(IsQuantized(recipe.mode)),
        info_(Info(OpOf(recipe.mode))) {
    model_.op = OpOf(recipe.mode);
    model_.tensors.reserve(info_.inputs.size() + kIntermediateCount + info_.outputs.size());
    model_.options = {.activation = recipe.activation,
                      .time_major = recipe.layer.time_major,
                      .asymmetric_quantize_inputs = IsAsymmetric(recipe.mode),
                      .diagonal_recurrent_tensors = recipe.layer.diagonal,
                      .merge_outputs = recipe.layer.merge_outputs,
                      .cell_clip = recipe.layer.cell_clip,
                      .proj_clip = recipe.layer.proj_clip};
    model_.inputs.resize(recipe.layer.inputs20 ? info_.old_input_count : info_.inputs.size(),
                         kAbsent);
    AddSequence(0, recipe.layer.inputs);
    if (recipe.layer.aux)
      AddSequence(info_.aux,
                  recipe.layer.aux_inputs > 0 ? recipe.layer.aux_inputs : recipe.layer.inputs);
    for (size_t direction = 0; direction < info_.cells.size(); ++direction) {
      recipe_ = CellRecipe(recipe, direction);
      if (IsRnn(recipe.mode)) {
        AddRnnCell(info_.cells[direction]);
      } else {
        AddLstmCell(info_.cells[direction]);
      }
    }
    const Tensor& h = model_.tensors[model_.StateTensors()[0]];
    Tensor y = {.name = "y", .type = h.type, .scales = h.scales, .zero_points = h.zero_points};
    if (recipe.scales == ScalePattern::kUnlike) {
      QuantizeActivation(y, 128 * h.scale() * random_.Fork("unlike").Pick({0.6, 1.7}));
    }
    while (model_.outputs.size() < OutputCount(model_)) AddOutput(model_, y);
  }

  Case Finish() && {
    const std::vector<int> fed = model_.FedTensors();
    std::vector<Call> calls;
    int steps = recipe_.layer.steps.size;
    for (const CallKind kind : recipe_.calls) {
      const bool first = calls.empty();
      const Random random = random_.Fork(calls.size());
      if (Random sizes = random.Fork("resize"); kind == CallKind::kResize) {
        steps = DrawOtherSize(recipe_.layer.steps.size, steps, sizes);
      }
      Call& call = calls.emplace_back(Call{.reset = kind == CallKind::kReset});
      const auto write = [&](int index) { call.writes.push_back({index, Fill(index, random)}); };
      for (const int index : fed) {
        if (sources_[index].part.role == Role::kX) {
          if (first || kind != CallKind::kAgain)
            call.writes.push_back({index, Input(index, steps, kind == CallKind::kQuiet, random)});
        } else if (first || kind == CallKind::kWeights) {
          write(index);
        }
      }
      if (kind != CallKind::kWarm && kind != CallKind::kCell) continue;
      for (const int index : model_.StateTensors()) {
        write(index);
        if (kind == CallKind::kCell && sources_[index].part.role == Role::kH)
          call.writes.back().value = InitialState(model_.tensors[index]);
      }
    }
    return {.model = std::move(model_), .calls = std::move(calls)};
  }

 private:
  double Scale(double ordinary, std::string_view name) const {
    const ScalePattern scales = recipe_.scales;
    if (scales == ScalePattern::kNearPot) {
      return PowerOfTwoBelow(1.5 * ordinary) * DrawNearOne(random_.Fork("near").Fork(name));
    }
    const bool ties = recipe_.values == ValuePattern::kTies && scales == ScalePattern::kTypical;
    const bool powers = scales == ScalePattern::kPot || scales == ScalePattern::kCoarse;
    return ties || powers ? PowerOfTwoBelow(1.5 * ordinary) : ordinary;
  }

  static void Quantize(Tensor& tensor, double scale, int zero_point = 0) {
    tensor.scales = {static_cast<float>(scale)};
    tensor.zero_points = {zero_point};
  }

  void QuantizeActivation(Tensor& tensor, double gain) const {
    const bool bytes = tensor.type == LOCKSTEP_INT8;
    const Random random = random_.Fork("zero").Fork(tensor.name);
    Quantize(tensor, Scale(gain / (bytes ? 128 : 32768), tensor.name),
             bytes ? DrawZeroPoint(recipe_.zeros, tensor.type, random) : 0);
  }

  // Puts a tensor at a position among the inputs.
  Tensor& Place(int position, Part part, Type type, Shape shape) {
    const std::string name = InputName(model_.op, position);
    Recipe sized = recipe_;
    if (part.role == Role::kW)
      sized.layer.inputs = shape[1];  // an auxiliary matrix has its own width
    double gain = Gain(sized, part, random_.Fork("gain"));
    // Equal scales would hide a kernel that takes those of the other direction.
    if (info_.is_bidirectional() && part.role != Role::kX && part.role != Role::kH)
      gain *= random_.Fork("direction").Fork(name).Uniform(0.7, 1);
    sources_.push_back({part, WeightGain(recipe_, part, shape.size() == 2 ? shape[1] : 1, gain)});
    model_.inputs[position] = model_.Add({name, type, std::move(shape)});
    return model_.tensors.back();
  }

  void FillIfConstant() {
    if (recipe_.layer.fed_weights) return;
    const int index = static_cast<int>(model_.tensors.size()) - 1;
    model_.tensors[index].data = Fill(index, random_.Fork(0)).bytes;
  }

  // A weight's scale, moved so that its ratio lies half-way between two 16-bit multipliers.
  double OnTie(double scale, Role role) const {
    const double operand = role == Role::kW ? model_.tensors[0].scale() : Hidden().scale();
    const double unit = PowerOfTwoBelow(scale * operand) / 16384;
    return (static_cast<int>(scale * operand / unit) + 0.5) * unit / operand;
  }

  float AddWeights(int position, Part part, Type type, Shape shape) {
    Tensor& tensor = Place(position, part, type, std::move(shape));
    if (!IsFloat(type)) {
      Source& source = sources_.back();
      // Where the variance falls back to its floor, full-size L would overflow 32 bits.
      const bool coarse = part.role == Role::kNorm && (recipe_.values == ValuePattern::kOffset ||
                                                       recipe_.values == ValuePattern::kTiny);
      source.levels = type == LOCKSTEP_INT16 && !coarse ? 32767 : 127;
      // Few levels make for short shifts, so that a rescaling often ends on a tie.
      if (Random own = random_.Fork("levels").Fork(tensor.name);
          recipe_.scales == ScalePattern::kCoarse) {
        source.levels = type == LOCKSTEP_INT16 ? own.Pick({1, 3, 7}) : own.Pick({7, 31, 63});
      }
      const bool equal = recipe_.scales == ScalePattern::kEqual && source.levels == 127;
      if (equal && part.role != Role::kNorm) {
        source.gain = Gain(recipe_, {Role::kR}, random_.Fork("gain"));
      }
      const double scale = Scale(source.gain / source.levels, tensor.name);
      Quantize(tensor, recipe_.scales == ScalePattern::kDyadic ? OnTie(scale, part.role) : scale);
    }
    FillIfConstant();
    return tensor.scale();
  }

  void AddBias(int position, Part part, int size, double scale) {
    Tensor& tensor = Place(position, part, BiasType(recipe_.mode), {size});
    if (integer_) Quantize(tensor, scale);
    if (integer_ && recipe_.values == ValuePattern::kHuge && part.role == Role::kBias &&
        !recipe_.layer.layer_norm)
      sources_.back().limit = LargestBias(scale * 4096);
    FillIfConstant();
  }

  // The most that, with W·x beside it, stays within 32 bits as it is rescaled by the ratio.
  double LargestBias(double ratio) const {
    const bool wide = recipe_.mode == LOCKSTEP_LSTM_16X8;
    const double growth =
        wide ? std::max(ratio, 0x1p-15) : std::max(2 * PowerOfTwoBelow(1.001 * ratio), 1.0);
    const double products = 128.0 * (wide ? 32768 : 255) * recipe_.layer.inputs;
    return std::max(0.98 * 0x1p31 / growth - products, 1.0);
  }

  Dimensions SequenceShape(Dimension steps, int width) const {
    if (info_.single_step) return {recipe_.layer.batch, {width}};
    if (recipe_.layer.time_major) return {steps, recipe_.layer.batch, {width}};
    return {recipe_.layer.batch, steps, {width}};
  }

  void AddSequence(int position, int width) {
    const Dimensions dimensions = SequenceShape(recipe_.layer.steps, width);
    Tensor& x = Place(position, {Role::kX}, Info(recipe_.mode).values, SizesOf(dimensions));
    x.signature = SignatureOf(dimensions);
    if (integer_) QuantizeActivation(x, sources_.back().gain);
  }

  Tensor& AddState(int position, Role role, Type type, int width) {
    const int batch = recipe_.layer.batch.size;
    Tensor& state = Place(position, {role}, type,
                          recipe_.layer.flat_state ? Shape{batch * width} : Shape{batch, width});
    state.is_variable = true;
    sources_.back().state_width = width;
    return state;
  }

  int Outputs() const {
    return recipe_.layer.outputs > 0 ? recipe_.layer.outputs : recipe_.layer.cells;
  }

  void AddAuxWeights(int position, Part part) {
    if (recipe_.layer.aux_inputs == 0) return;
    AddWeights(position, part, Info(recipe_.mode).weights,
               {recipe_.layer.cells, recipe_.layer.aux_inputs});
  }

  void AddRnnCell(const CellInputs& cell) {
    const Type weights = Info(recipe_.mode).weights;
    const int cells = recipe_.layer.cells;
    AddWeights(cell.w[0], {Role::kW}, weights, {cells, recipe_.layer.inputs});
    AddAuxWeights(cell.aux_w[0], {Role::kW});
    AddWeights(cell.r[0], {Role::kR}, weights, {cells, cells});
    AddBias(cell.bias[0], {Role::kBias}, cells, 0);
    AddState(cell.h, Role::kH, LOCKSTEP_FLOAT32, cells);
  }

  void AddGate(const CellInputs& cell, int gate) {
    const Type weights = Info(recipe_.mode).weights;
    const Type vectors = integer_ ? LOCKSTEP_INT16 : weights;
    const int cells = recipe_.layer.cells;
    const bool coupled = gate == LOCKSTEP_INPUT_GATE && recipe_.layer.cifg;
    if (recipe_.layer.peephole && cell.peephole[gate] != kAbsent &&
        (!coupled || recipe_.layer.ignored_inputs)) {
      AddWeights(cell.peephole[gate], {Role::kPeephole, gate}, vectors, {cells});
    }
    if (coupled) return;

    double bias_scale =
        AddWeights(cell.w[gate], {Role::kW, gate}, weights, {cells, recipe_.layer.inputs});
    bias_scale *= model_.tensors[0].scale();
    AddAuxWeights(cell.aux_w[gate], {Role::kW, gate});
    const bool diagonal = recipe_.layer.diagonal || (recipe_.layer.half_diagonal && gate % 2 == 0);
    AddWeights(cell.r[gate], {Role::kR, gate}, diagonal ? LOCKSTEP_FLOAT32 : weights,
               diagonal ? Shape{cells} : Shape{cells, Outputs()});
    const bool ignored = recipe_.layer.ignored_inputs && HasRoomForIgnoredNorm(recipe_) &&
                         gate != LOCKSTEP_FORGET_GATE;
    if (recipe_.layer.layer_norm || ignored) {
      const float scale = AddWeights(cell.norm[gate], {Role::kNorm, gate},
                                     integer_ ? LOCKSTEP_INT16 : LOCKSTEP_FLOAT32, {cells});
      if (recipe_.layer.layer_norm) bias_scale = scale / 1024.0;
    }
    AddBias(cell.bias[gate], {Role::kBias, gate}, cells, bias_scale);
  }

  // An output range so small that its codes pass 16 bits before they saturate.
  double Narrowing() const {
    if (recipe_.scales != ScalePattern::kNarrow) return 1;
    return PowerOfTwo(-random_.Fork("narrow").Between(8, 12));
  }

  // The quantization of o * tanh(c), which without a projection is that of h.
  Tensor Hidden() const {
    Tensor hidden = {recipe_.layer.outputs > 0 ? "m" : "h", Info(recipe_.mode).values, {0}};
    // A range below 1 lets it saturate.
    double range = random_.Fork("hidden").Pick({0.5, 1.0, 1.0, 1.0});
    if (recipe_.layer.outputs == 0) range *= Narrowing();
    QuantizeActivation(hidden, range * Gain(recipe_, {Role::kH}, random_.Fork("gain")));
    return hidden;
  }

  void AddLstmCell(const CellInputs& cell) {
    for (int gate = 0; gate < 4; ++gate) AddGate(cell, gate);
    Tensor hidden = integer_ ? Hidden() : Tensor{};
    if (recipe_.layer.outputs > 0) {
      const double scale = AddWeights(cell.projection, {Role::kProjection},
                                      Info(recipe_.mode).weights, {Outputs(), recipe_.layer.cells});
      if (recipe_.layer.proj_bias) {
        AddBias(cell.projection_bias, {Role::kProjectionBias}, Outputs(), scale * hidden.scale());
      }
    }
    Tensor& h = AddState(cell.h, Role::kH, Info(recipe_.mode).values, Outputs());
    if (integer_ && recipe_.layer.outputs > 0) {
      QuantizeActivation(h, Narrowing() * sources_.back().gain);
    } else if (integer_) {
      Quantize(h, hidden.scale(), static_cast<int>(hidden.zero_point()));
    }
    Tensor& c = AddState(cell.c, Role::kC, integer_ ? LOCKSTEP_INT16 : LOCKSTEP_FLOAT32,
                         recipe_.layer.cells);
    if (!integer_) return;
    Quantize(c, Scale(PowerOfTwo(recipe_.layer.cell_exponent), "c"));
    AddIntermediates(std::move(hidden));
  }

  void AddIntermediates(Tensor hidden) {
    for (int gate = 0; gate < 4; ++gate) {
      Tensor unit = {"unit_" + std::to_string(gate), LOCKSTEP_INT16, {0}};
      const double scale = 0x1p-12 * random_.Fork(unit.name).Uniform(0.5, 2);
      if (recipe_.layer.layer_norm) Quantize(unit, Scale(scale, unit.name));
      model_.intermediates.push_back(model_.Add(std::move(unit)));
    }
    hidden.name = "hidden";
    model_.intermediates.push_back(model_.Add(std::move(hidden)));
  }

  // Turns units into the tensor's values, before their rounding.
  void ToValues(int index, std::span<double> units) const {
    const Tensor& tensor = model_.tensors[index];
    const Source& source = sources_[index];
    const Role role = source.part.role;
    if (IsFloat(tensor.type)) {
      for (double& unit : units) unit *= source.gain;
    } else if (source.levels > 0) {
      const bool minus128 = recipe_.values == ValuePattern::kMinus128;
      for (double& unit : units) unit = unit * source.levels - (minus128 && unit == -1 ? 1 : 0);
    } else if (role == Role::kX || role == Role::kH) {
      // Each side of the zero point reaches its end of the type.
      const auto [min, max] = RangeOf(tensor.type);
      const auto zero = static_cast<double>(tensor.zero_point());
      for (double& unit : units) unit = zero + unit * (unit > 0 ? max - zero : zero - min);
    } else {
      // Room is left for the products that join a bias.
      const double usual = tensor.type == LOCKSTEP_INT64 ? 0x1p45 : 0x1p29;
      const double limit = source.limit > 0 ? source.limit : usual;
      for (double& unit : units)
        unit = std::clamp(unit * source.gain / tensor.scale(), -limit, limit);
    }
  }

  void StoreRow(int index, std::span<double> units, Array& array, int64_t row) const {
    ToValues(index, units);
    const int64_t start = row * std::ssize(units);
    // Matrices are most of a suite's elements, so their two types get loops that vectorize.
    if (array.type == LOCKSTEP_FLOAT32) {
      std::ranges::transform(units, array.As<float>().begin() + start,
                             [](double v) { return static_cast<float>(v); });
    } else if (array.type == LOCKSTEP_INT8) {
      RoundToBytes(units, array.As<int8_t>().data() + start);
    } else {
      for (int64_t j = 0; j < std::ssize(units); ++j) array.Set(start + j, units[j]);
    }
  }

  Array Fill(int index, Random random) const {
    const Tensor& tensor = model_.tensors[index];
    // Hybrid uint8 weights hold int8 bytes.
    Array array =
        Array::Zeros(tensor.type == LOCKSTEP_UINT8 ? LOCKSTEP_INT8 : tensor.type, tensor.shape);
    const Part part = sources_[index].part;
    const int width = tensor.is_variable         ? sources_[index].state_width
                      : tensor.shape.size() == 2 ? tensor.shape[1]
                                                 : 1;
    const Random own = random.Fork(tensor.name);
    // Most tensors are made a row at a time, which stays in the cache.
    const bool whole = recipe_.weights != WeightPattern::kRandom && !tensor.is_variable;
    std::vector<double> units(whole ? array.size() : width);
    for (int row = 0, rows = static_cast<int>(array.size() / width); row < rows; ++row) {
      FillUnits(recipe_, part, row, own,
                std::span(units).subspan(whole ? int64_t{row} * width : 0, width));
      if (!whole) StoreRow(index, units, array, row);
    }
    if (whole) {
      ShapeWeights(recipe_, part, sources_[index].gain, width, own.Fork("weights"), units);
      StoreRow(index, units, array, 0);
    }
    array.type = tensor.type;
    return array;
  }

  // The same values in either layout.
  Array Input(int index, int steps, bool quiet, Random random) const {
    const Tensor& tensor = model_.tensors[index];
    const int batch = recipe_.layer.batch.size;
    const int width = tensor.shape.back();
    const bool time_major = recipe_.layer.time_major;
    Array x = Array::Zeros(tensor.type, SizesOf(SequenceShape({steps}, width)));
    std::vector<double> units(width);
    for (int entry = 0; entry < batch; ++entry) {
      for (int step = 0; step < steps; ++step) {
        FillUnits(recipe_, {Role::kX}, step, random.Fork(tensor.name).Fork(entry), units);
        if (quiet) std::ranges::fill(units, 0);
        const int64_t row = time_major ? step * batch + entry : entry * steps + step;
        StoreRow(index, units, x, row);
      }
    }
    return x;
  }

  Recipe recipe_;  // of the cell in hand
  const Random random_;
  const bool integer_;
  const OperatorInfo& info_;
  Model model_;
  std::vector<Source> sources_;  // of the inputs, by tensor index
};

}  // namespace

Case ExpandSequence(const Recipe& recipe) { return Expansion(recipe).Finish(); }

}  // namespace lockstep
