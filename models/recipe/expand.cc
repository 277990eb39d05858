#include "models/recipe/expand.h"

#include <algorithm>

#include "models/ops/infer.h"
#include "models/recipe/defects.h"
#include "models/recipe/kind.h"
#include "models/recipe/rules.h"
#include "models/recipe/spelling.h"

namespace lockstep {
namespace {

// As where a converter stores equal constants once, or a runtime lets a reshape share its input.
// Each tensor keeps its own shape and scale.
void ShareBytes(Random random, Case& test) {
  std::vector<Tensor>& tensors = test.model.tensors;
  for (size_t index = 0; index < tensors.size(); ++index) {
    std::vector<const Tensor*> alike;
    for (const Tensor& earlier : std::span(tensors).first(index)) {
      const Tensor& own = tensors[index];
      if (own.data && earlier.data && own.type == earlier.type && own.shape == earlier.shape)
        alike.push_back(&earlier);
    }
    if (!alike.empty() && !random.OneIn(3)) tensors[index].data = random.Pick(alike)->data;
  }
  if (Info(test.model.op).kind != OperatorKind::kBinary) return;
  for (auto& [reset, writes] : test.calls) {
    if (writes.size() == 2 && writes[0].value.size() == writes[1].value.size())
      writes[1].value.bytes = writes[0].value.bytes;
  }
}

}  // namespace

void AddOutput(Model& model, Tensor output) {
  output.name = OutputName(model.op, model.outputs.size());
  model.outputs.push_back(model.Add(std::move(output)));
  SizeOutputs(model);
}

int DrawZeroPoint(ZeroPattern pattern, Type type, Random random) {
  const int low = static_cast<int>(RangeOf(type).min);
  switch (pattern) {
    case ZeroPattern::kTypical:
      return low + 128 + random.Between(-40, 40);
    case ZeroPattern::kZero:
      return 0;
    case ZeroPattern::kLow:
      return low;
    case ZeroPattern::kHigh:
      return low + 255;
    default:
      const int anywhere = random.Between(0, 255);
      return low + random.Pick({0, 128, 255, anywhere, anywhere, anywhere});
  }
}

double DrawNearOne(Random random) {
  return random.Pick({1 - 0x1p-20, 1 + 0x1p-20, 0.9994, 1.0006});
}

int DrawOtherSize(int first, int present, Random& random) {
  int size = present;
  while (size == present) size = random.Between(std::max(first - 3, 1), first + 3);
  return size;
}

void DrawOtherSizes(const Dimensions& dimensions, Random random, Shape& shape) {
  for (size_t axis = 0; axis < dimensions.size(); ++axis) {
    if (dimensions[axis].unknown)
      shape[axis] = DrawOtherSize(dimensions[axis].size, shape[axis], random);
  }
}

std::vector<std::string> RecipeLabels(const Recipe& recipe) {
  if (!recipe.invalid.empty()) return {"invalid=" + recipe.invalid};
  std::vector<std::string> labels = {"values=" + spelling::Text(recipe.values)};
  if (recipe.weights != WeightPattern::kRandom) {
    labels.push_back("weights=" + spelling::Text(recipe.weights));
  }
  if (recipe.shared) labels.emplace_back("shared");
  if (recipe.scales != ScalePattern::kTypical) {
    labels.push_back("scales=" + spelling::Text(recipe.scales));
  }
  if (recipe.zeros != ZeroPattern::kTypical) {
    labels.push_back("zeros=" + spelling::Text(recipe.zeros));
  }
  if (recipe.file_style != FileStyle::kUsual)
    labels.push_back("file=" + spelling::Text(recipe.file_style));
  if (IsUnusual(recipe)) labels.emplace_back("unusual");
  return labels;
}

Case RecipeCase(const Recipe& recipe) {
  Case test = KindOf(recipe).expand(recipe);
  if (recipe.shared) ShareBytes(Random(recipe.seed).Fork("shared"), test);
  test.name = RecipeText(recipe);
  test.placement = recipe.memory;
  test.host = recipe.host;
  if (recipe.host != Host::kPlain) test.host_seed = static_cast<int32_t>(recipe.seed % INT32_MAX);
  test.model.file_style = recipe.file_style;
  test.constant_on_purpose =
      recipe.values == ValuePattern::kSaturate || recipe.values == ValuePattern::kLatch ||
      recipe.values == ValuePattern::kHold || recipe.values == ValuePattern::kCount ||
      recipe.values == ValuePattern::kZero || recipe.values == ValuePattern::kShut ||
      (OpOf(recipe.mode) == Op::kSub && (recipe.binary.same || recipe.shared));
  test.labels = RecipeLabels(recipe);
  if (!recipe.invalid.empty()) PlantDefect(recipe, test);
  return test;
}

}  // namespace lockstep
