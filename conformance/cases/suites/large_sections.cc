// Cases past the limits of caches and counters. They are thin, so that they stay cheap.
#include "conformance/cases/suites/sequence_sections.h"
#include "models/recipe/rules.h"

namespace lockstep {
namespace {

using enum CallKind;

// Just past a power of two, with a remainder for any vector.
int Past(int power, Random& random) { return power + random.Pick({3, 5, 11, 19}); }

Recipe Thin(Section& section) {
  Random& random = section.random;
  Recipe recipe = Varied(section);
  recipe.batch.size = recipe.steps.size = 2;
  recipe.inputs = random.Between(2, 5);
  recipe.cells = random.Between(3, 5);
  recipe.outputs = std::min(recipe.outputs, 3);
  recipe.aux_inputs = std::min(recipe.aux_inputs, 3);
  recipe.layer_norm &= IsQuantized(section.mode);  // it magnifies the bound of so few cells
  if (!OperatorOf(section.mode).single_step) recipe.calls = {kRun};
  return recipe;
}

void AddLongRows(Section& section, int width) {
  using enum ValuePattern;
  // In a long float sum only a sparse row shows one wrong term, and one sign shows a bias.
  for (const ValuePattern values :
       {kUniform, kPositive, IsFloat(Info(section.mode).weights) ? kSparse : kAligned}) {
    Recipe recipe = Thin(section);
    recipe.inputs = width;
    recipe.values = values;
    section.Add(recipe);
  }
}

// How far a size goes: where the gate has smaller cases, elsewhere in the gate, and in the full
// suite.
int Reach(Section& section, int least, int usual, int full) {
  return Past(section.full ? full : section.shrinking() ? least : usual, section.random);
}

void LongSequence(Section& section) {
  AddLongRows(section, Reach(section, 1024, 4096, 4096));
  if (!section.shrinking()) AddLongRows(section, Reach(section, 0, 8192, 32768));
  for (const bool time_major : {false, true}) {
    Recipe many_steps = Thin(section);
    many_steps.batch.size = time_major ? 2 : 1;
    many_steps.steps.size =
        time_major ? Reach(section, 128, 1024, 1024) : Reach(section, 1024, 4096, 32768);
    many_steps.time_major = time_major;
    many_steps.activation = LOCKSTEP_TANH;
    if (!OperatorOf(section.mode).single_step) section.Add(many_steps);
    for (const int rows : {32, 64, 256}) {
      Recipe many_rows = Thin(section);
      many_rows.batch.size = Past(rows, section.random);
      many_rows.time_major = time_major;
      if (!section.shrinking() || rows == (time_major ? 32 : 64)) section.Add(many_rows);
    }
  }
  Recipe many_calls = Thin(section);
  many_calls.batch.size = many_calls.steps.size = 1;
  many_calls.activation = LOCKSTEP_TANH;
  many_calls.calls.assign(Reach(section, 256, 512, 1000), kRun);
  section.Add(many_calls);
  if (!MayProject(section.mode)) return;
  Recipe many_cells = Thin(section), wide_output = Thin(section);
  many_cells.cells = Reach(section, 1024, 4096, 4096);
  many_cells.outputs = 3;
  section.Add(many_cells);
  wide_output.outputs = Reach(section, 1024, 4096, 4096);
  section.Add(wide_output);
}

// Each two of the sizes at once, past the blocks that real kernels use.
void TwoLargeSizes(Section& section) {
  constexpr int kPowers[] = {16, 64, 256, 128};
  for (int second = 0; second < 4; ++second) {
    for (int first = 0; first < second; ++first) {
      Recipe recipe = Thin(section);
      int* const sizes[] = {&recipe.batch.size, &recipe.steps.size, &recipe.inputs, &recipe.cells};
      recipe.batch.size = section.random.Between(1, 2);
      for (const int axis : {first, second})
        *sizes[axis] = Reach(section, kPowers[axis] / 2, kPowers[axis], kPowers[axis]);
      if (first < 2 && second == 3 && MayProject(section.mode)) recipe.outputs = 19;
      if (second == 3 && first != 1) recipe.calls = {kRun, kRun};
      section.Add(recipe);
    }
  }
}

// A keyword spotter's, a streaming recognizer's, a speech model's, and one whose W outgrows a
// cache.
void RealLayers(Section& section) {
  constexpr struct {
    int batch, steps, inputs, cells, outputs, calls;
  } kLayers[] = {{1, 49, 40, 64, 0, 1},
                 {1, 1, 128, 256, 0, 4},
                 {2, 6, 80, 320, 128, 1},
                 {2, 1, 520, 540, 40, 1}};
  if (section.shrinking()) return;
  for (const auto& [batch, steps, inputs, cells, outputs, calls] : kLayers) {
    Recipe recipe(section.mode);
    recipe.batch.size = batch;
    recipe.steps.size = steps;
    recipe.inputs = inputs;
    recipe.cells = cells;
    recipe.outputs = outputs;
    recipe.layer_norm = outputs > 0;
    recipe.cell_clip = 10;
    recipe.weights = WeightPattern::kTrained;
    recipe.calls.assign(calls, kRun);
    section.Add(recipe);
  }
}

}  // namespace

void LargeSequences(Section& section) {
  LongSequence(section);
  TwoLargeSizes(section);
  RealLayers(section);
}

void LargeAdds(Section& section) {
  Random& random = section.random;
  const auto add = [&](const Shape& a, const Shape& b, int calls = 1) {
    Recipe recipe(section.mode);
    recipe.a = Known(a);
    recipe.b = Known(section.mode == LOCKSTEP_ADD_INT16_SHIFT ? a : b);
    if (random.OneIn(2)) std::swap(recipe.a, recipe.b);
    recipe.activation = random.Pick({LOCKSTEP_NONE, LOCKSTEP_RELU});
    recipe.calls.assign(calls, kRun);
    section.Add(recipe);
  };
  const int millions =
      Past(section.full                                                        ? 1 << 22
           : IsQuantized(section.mode) || section.mode == LOCKSTEP_ADD_FLOAT32 ? 1 << 21
                                                                               : 1 << 20,
           random);
  add({millions}, {millions});
  add({Past(1 << 16, random), 2}, {2});
  add({Past(4096, random), 5}, {});
  add({Past(256, random), 1, 3}, {Past(256, random), 1});
  add({1, 112, 112, 16}, {16});
  add({9}, {9}, Past(section.full ? 1000 : 512, random));
}

}  // namespace lockstep
