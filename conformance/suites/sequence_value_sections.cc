// The RNN and LSTM cases of a suite that aim at decisions in the arithmetic.
#include "conformance/suites/sequence_sections.h"
#include "models/recipe/rules.h"

namespace lockstep {
namespace {

using enum CallKind;
using enum ValuePattern;

void AddPattern(Section& section, Recipe recipe, ValuePattern values) {
  Random& random = section.random;
  recipe.values = values;
  // Half are small enough for a microcontroller, and the rest fill whole vectors.
  const bool small = section.count() % 2 == 0;
  recipe.inputs = small ? random.Between(2, 8) : random.Between(16, 40);
  recipe.cells = small ? random.Between(4, 7) : random.Between(8, 20);
  recipe.steps.size = random.Between(2, 5);
  if (random.OneIn(2)) recipe.calls = {kWarm};
  if (values == kLatch) {
    recipe.steps.size = random.Between(40, 100);
    recipe.batch.size = 1;
    recipe.inputs = recipe.cells = random.Between(3, 6);
    recipe.activation = LOCKSTEP_TANH;
  }
  if (values == kPlateau) {
    // Layer norm magnifies every rounding here, so only the shortest sums keep a tight bound.
    recipe.layer_norm = true;
    recipe.inputs = recipe.steps.size = 1;
    recipe.batch.size = 4;
    recipe.cells = random.Between(4, 6);
    recipe.outputs = 0;
    recipe.peephole = false;
    recipe.activation = LOCKSTEP_TANH;
    recipe.calls = {kRun};
  }
  section.Add(recipe);
}

void Values(Section& section) {
  // The integer kernels have many more roundings to hit.
  const int repeats = IsQuantized(section.mode) ? 16 : 6;
  for (const ValuePattern values : ValuePatternsOf(section)) {
    for (int repeat = 0; repeat < (values == kTies ? 3 * repeats : repeats); ++repeat) {
      Recipe recipe = repeat % 3 == 0 ? Plain(section) : Varied(section);
      const bool for_norm = values == kTiny || values == kOffset || values == kZero;
      if (repeat % 3 == 1 && (for_norm || IsQuantized(section.mode))) recipe.layer_norm = true;
      if (repeat % 3 == 2) recipe.outputs = section.random.Between(2, 12);
      if (repeat % 6 == 2) recipe.peephole = true;
      AddPattern(section, recipe, values);
    }
  }
}

// Sums of one sign, at the widths where they pass 16 and 32 bits.
void LargestSums(Section& section) {
  for (const int inputs : {300, 600, 1030}) {
    Recipe recipe = Plain(section);
    recipe.values = kAligned;
    recipe.inputs = inputs;
    recipe.batch.size = 2;
    recipe.steps.size = recipe.cells = 3;
    section.Add(recipe);
  }
}

// A state's own roundings and saturations show only if the first step starts from a chosen one.
void WarmStarts(Section& section) {
  if (Info(section.mode).numerics == Numerics::kFloat) return;
  const bool integer = IsQuantized(section.mode);
  for (int repeat = 0; repeat < (integer ? 24 : 8); ++repeat) {
    Recipe recipe = Plain(section);
    recipe.values = integer && repeat % 4 != 0 ? kSaturate : kTies;
    recipe.batch.size = 6;
    recipe.steps.size = 1;
    recipe.inputs = 3;
    recipe.cells = section.random.Between(5, 8);
    recipe.peephole = integer && repeat % 3 != 0;
    recipe.layer_norm = integer && repeat % 6 == 1;
    recipe.calls = {kWarm, kWarm};
    section.Add(recipe);
  }
}

// An 8-bit output hides a gate's last bit, but a fine cell state that is read at once shows it.
void LastBits(Section& section) {
  if (PartMode(section.mode) != LOCKSTEP_LSTM_INT8) return;
  for (int repeat = 0; repeat < 24; ++repeat) {
    Recipe recipe(section.mode);
    recipe.batch.size = 6;
    recipe.inputs = 3;
    recipe.cells = section.random.Pick({7, 16, 19});
    recipe.cell_exponent = section.random.Between(-15, -14);
    recipe.peephole = repeat % 2 == 0;
    recipe.layer_norm = repeat % 4 != 0;
    if (repeat % 3 != 0) recipe.scales = ScalePattern::kCoarse;
    if (repeat % 6 == 3) recipe.values = kTiny;
    recipe.calls = {kWarm, kWarm};
    section.Add(recipe);
  }
}

// Two roundings in a row meet once in about 2^16 values. A coarse cell state shows it in y.
void ManyRoundings(Section& section) {
  if (section.mode != LOCKSTEP_LSTM_16X8) return;
  for (int repeat = 0; repeat < 12; ++repeat) {
    Recipe recipe(section.mode);
    recipe.batch.size = 12;
    recipe.steps.size = 200;
    recipe.inputs = 2;
    recipe.cells = 8;
    recipe.cell_exponent = section.random.Between(-13, -11);
    recipe.scales = ScalePattern::kPot;
    section.Add(recipe);
  }
}

void Scales(Section& section) {
  for (const ScalePattern scales : ScalePatternsOf(section)) {
    // An extreme scale is drawn from both ends of a long range.
    const int repeats =
        IsQuantized(section.mode) ? 24 : (scales == ScalePattern::kExtreme ? 16 : 6);
    for (int repeat = 0; repeat < repeats; ++repeat) {
      Recipe recipe = Varied(section);
      recipe.scales = scales;
      // Each has rescalings of its own.
      if (IsQuantized(section.mode) && repeat % 2 == 1) {
        recipe.peephole = recipe.layer_norm = repeat % 4 == 1;
        recipe.outputs = section.random.Between(4, 12);
        recipe.proj_clip = repeat % 4 == 3 ? DrawProjClip(section.random) : 0;
      }
      AddPattern(section, recipe, section.random.Pick({kUniform, kUniform, kExtremes, kRows}));
    }
  }
  if (PartMode(section.mode) != LOCKSTEP_LSTM_INT8) return;
  for (const ZeroPattern zeros : {ZeroPattern::kLow, ZeroPattern::kHigh, ZeroPattern::kMixed}) {
    for (int repeat = 0; repeat < 16; ++repeat) {
      Recipe recipe = Varied(section);
      recipe.zeros = zeros;
      recipe.proj_clip = 0;  // it clips around the code 0, which would leave one value
      AddPattern(section, recipe, section.random.Pick({kUniform, kExtremes}));
    }
  }
}

// Fills a tile of rows and the widest unrolled loops, and leaves a remainder of each.
Recipe Tiled(Section& section) {
  Random& random = section.random;
  Recipe recipe = Varied(section);
  recipe.batch.size = 5;
  recipe.steps.size = 2;
  recipe.inputs = random.Between(65, 71);
  recipe.cells = random.Between(33, 39);
  recipe.calls = {kRun};
  // Layer norm would magnify the bound of a long float sum.
  recipe.layer_norm &= IsQuantized(section.mode);
  return recipe;
}

// The loops for large shapes need the special values and the call sequences too.
void LargeShapes(Section& section) {
  for (const ValuePattern values : {kTies, kMinus128, kSaturate, kRows, kStructured}) {
    Recipe recipe = Tiled(section);
    recipe.values = values;
    recipe.calls = {kWarm};
    if (values == kSaturate) recipe.activation = LOCKSTEP_TANH;
    if (values == kRows) {
      recipe.batch.size = 9;
      recipe.steps.size = 8;
      recipe.inputs = recipe.cells = 17;
    }
    if (Fits(values, section.mode)) section.Add(recipe);
  }
  Recipe changing = Tiled(section);
  changing.batch.size = 1;
  changing.fed_weights = true;
  changing.calls = {kRun, kWeights, kReset};
  section.Add(changing);

  Recipe many_rows = Tiled(section);
  many_rows.steps.size = 7;
  many_rows.inputs = section.random.Pick({33, 35, 37});
  section.Add(many_rows);

  for (const bool time_major : {false, true}) {
    Recipe long_batch = Plain(section);
    long_batch.batch.size = time_major ? 5 : 7;
    long_batch.steps.size = 67;
    long_batch.cells = section.random.Between(2, 5);
    long_batch.time_major = time_major;
    long_batch.calls = {kRun};
    section.Add(long_batch);
  }
}

}  // namespace

std::vector<SectionEntry> SequenceValueSections() {
  return {{"values", Values},    {"sums", LargestSums},        {"warm", WarmStarts},
          {"bits", LastBits},    {"roundings", ManyRoundings}, {"scales", Scales},
          {"large", LargeShapes}};
}

}  // namespace lockstep
