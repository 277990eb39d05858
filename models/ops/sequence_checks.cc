#include "models/ops/sequence_checks.h"

#include <algorithm>

#include "models/ops/sequence.h"
#include "models/ops/size_limits.h"

namespace lockstep {
namespace {

void CheckAux(Checker& check, const CellInputs& cell, const Layer& layer) {
  const Model& model = check.model();
  const Operand x = check.Input(0), aux = check.Input(Info(model.op).aux);
  const bool weighted = HasAuxWeights(model);
  for (int gate = 0; gate < 4; ++gate) {
    const Operand weights = check.Input(cell.aux_w[gate]);
    if (weighted && model.Input(cell.w[gate])) check.Present(weights);
    if (!weighted && weights)
      check.Problem("{} is present, but the other auxiliary weights are not", weights.name);
  }
  if (weighted) check.Present(aux);
  if (!aux || !check.HasType(aux, x->type) || !check.HasRank(aux, 3)) return;

  const int32_t width = weighted ? aux->shape[2] : layer.inputs;
  check.HasShape(aux, {x->shape[0], x->shape[1], width});
  if (width < 1 || width > kMaxRowWidth)
    check.Problem("{} has the width {}; the limit is 1 to {}", aux.name, width, kMaxRowWidth);
  for (const int position : cell.aux_w)
    CheckWeights(check, check.Input(position), layer.info.weights, {layer.cells, width});
}

}  // namespace

std::optional<Layer> ReadLayer(Checker& check, const CellInputs& cell) {
  const Model& model = check.model();
  const OperatorInfo& info = Info(model.op);
  const Operand x = check.Input(0), w = check.Input(cell.w[cell.sure_gate]),
                r = check.Input(cell.r[cell.sure_gate]);
  const std::optional<Mode> mode = ModeOf(model);
  if (!mode) {
    check.Problem("{} has no variant for {} input with {} weights", info.schema_name,
                  TypeName(x->type), TypeName(w->type));
  }
  check.HasRank(x, info.single_step ? 2 : 3);
  check.HasRank(w, 2);
  if (!MayBeDiagonal(model.op) || r->shape.size() != 1) check.HasRank(r, 2);
  if (!check.clean()) return std::nullopt;

  const Layer layer = {.info = Info(*mode),
                       .batch = x->shape[model.options.time_major ? 1 : 0],
                       .inputs = x->shape.back(),
                       .cells = w->shape[0],
                       .outputs = cell.projection != kAbsent ? r->shape.back() : w->shape[0]};
  for (const int32_t width : {layer.inputs, layer.cells, layer.outputs}) {
    if (width >= 1 && width <= kMaxRowWidth) continue;
    check.Problem("it has {} inputs, {} cells and {} outputs; the limit for each is 1 to {}",
                  layer.inputs, layer.cells, layer.outputs, kMaxRowWidth);
    return std::nullopt;
  }
  // Unlike ADD's, these outputs keep their stored type, and are written as if it were right.
  for (size_t output = 0; output < model.outputs.size(); ++output)
    check.HasType(check.Output(output), layer.info.values);
  CheckAux(check, cell, layer);
  return layer;
}

// The zero point of weights is ignored.
void CheckWeights(Checker& check, const Operand& operand, Type type,
                  std::initializer_list<int32_t> shape) {
  check.HasShape(operand, shape);
  if (check.HasType(operand, type) && !IsFloat(type)) check.HasScale(operand);
}

// No kernel reads the quantization of a bias.
void CheckBias(Checker& check, const Operand& bias, Mode mode, int32_t size) {
  check.HasShape(bias, {size});
  check.HasType(bias, BiasType(mode));
}

}  // namespace lockstep
