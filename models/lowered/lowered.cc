#include "models/lowered/lowered.h"

#include <algorithm>

#include "base/random.h"
#include "models/lowered/builder.h"
#include "models/lowered/layer.h"
#include "models/lowered/motifs.h"

namespace lockstep {

GraphCase GraphCaseOf(const Recipe& recipe) {
  lowered::Builder builder(recipe);
  (recipe.graph.cell == GraphCell::kMotif ? lowered::BuildMotif : lowered::BuildLayer)(recipe,
                                                                                       builder);
  if (recipe.graph.swapped) {
    std::ranges::reverse(builder.graph.main().inputs);
    std::ranges::reverse(builder.stream.feeds);
  }
  const std::string name = RecipeText(recipe);
  return {.name = name,
          .file = std::make_shared<const ModelFile>(name, WriteGraph(builder.graph)),
          .stream = std::move(builder.stream),
          .recipe = name,
          .file_style = recipe.file_style};
}

Recipe FusedTwin(const Recipe& recipe, int direction) {
  const LayerWords& layer = recipe.layer;
  Recipe twin(recipe.graph.cell == GraphCell::kRnn ? LOCKSTEP_RNN_FLOAT : LOCKSTEP_LSTM_FLOAT);
  twin.layer = {.batch = {layer.batch.size},
                .steps = layer.steps,
                .inputs = layer.inputs,
                .cells = layer.cells,
                .time_major = true,
                .outputs = layer.outputs,
                .peephole = layer.peephole || recipe.graph.cell == GraphCell::kGru,
                .proj_bias = layer.proj_bias};
  twin.values = recipe.values;
  twin.weights = recipe.weights;
  twin.calls.assign(recipe.calls.size(), CallKind::kRun);
  if (recipe.graph.state == StateForm::kTensors) twin.calls[0] = CallKind::kWarm;
  twin.seed = Random(recipe.seed).Fork(direction).Next();
  return twin;
}

}  // namespace lockstep
