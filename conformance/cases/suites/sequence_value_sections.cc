// The RNN and LSTM cases of a suite that aim at decisions in the arithmetic.
#include "conformance/cases/suites/sequence_sections.h"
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

void SequenceValues(Section& section) {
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

// Cells that fill up and then let go bring all of c's history back into y, with no state read.
void HoldAndRelease(Section& section) {
  if (FamilyOf(section.mode) != Family::kLstm) return;
  Random& random = section.random;
  for (int repeat = 0; repeat < (IsQuantized(section.mode) ? 28 : 8); ++repeat) {
    Recipe recipe = repeat % 2 == 0 ? Plain(section) : Varied(section);
    recipe.values = kHold;
    recipe.activation = LOCKSTEP_TANH;
    recipe.batch.size = random.Between(1, 2);
    recipe.inputs = random.Between(1, 4);
    recipe.cells = random.Pick({5, 7, 9, 19});
    recipe.layer_norm = false;
    recipe.cell_exponent = -15 + repeat % 7;
    recipe.cell_clip = repeat % 4 < 3 ? 0 : random.Pick({3.0f, 10.0f, 50.0f});
    const int held = repeat % 3 == 1 ? 160 : 24;
    const bool by_calls = repeat % 4 == 1 || OperatorOf(section.mode).single_step;
    recipe.steps.size = by_calls ? 1 : repeat % 3 == 0 ? 96 : 12;
    recipe.calls = {kRun, kRun, kQuiet};
    if (by_calls) recipe.calls.assign(held, kRun), recipe.calls.resize(held + 12, kQuiet);
    section.Add(recipe);
  }
}

// Whole vectors of cells count up to their limit or clip, and back down.
void Counters(Section& section) {
  if (FamilyOf(section.mode) != Family::kLstm) return;
  Random& random = section.random;
  for (int repeat = 0; repeat < (IsQuantized(section.mode) ? 32 : 8); ++repeat) {
    Recipe recipe(section.mode);
    recipe.values = kCount;
    recipe.inputs = random.Between(1, 3);
    recipe.cells = random.Pick({9, 17});
    recipe.cell_clip = repeat % 2 == 0 ? 0 : repeat % 4 == 1 ? 10 : 3;
    recipe.cell_exponent = -15 + repeat % 5;
    // Only at a scale just below the finest can i * g leave the range of c: one draw in four.
    if (repeat >= 8) recipe.scales = ScalePattern::kNearPot, recipe.cell_exponent = -15;
    const bool by_calls = repeat % 8 >= 5 || OperatorOf(section.mode).single_step;
    recipe.steps.size = by_calls ? 1 : repeat % 8 < 3 ? 96 : 12;
    recipe.calls = {kRun, kQuiet};
    if (recipe.steps.size == 96) recipe.calls = {kRun};
    if (by_calls) recipe.calls.assign(12, kRun), recipe.calls.resize(24, kQuiet);
    section.Add(recipe);
  }
}

// Arguments close enough together to meet each interval of a table.
void DenseArguments(Section& section) {
  Recipe recipe(section.mode);
  recipe.values = kRamp;
  recipe.batch.size = section.shrinking() ? 32 : 320;
  recipe.inputs = 3;
  recipe.cells = 32;
  section.Add(recipe);
}

// An approximation gives up in a narrow range of one gate, so this draws many arguments.
void FarArguments(Section& section) {
  for (int repeat = 0; repeat < (IsQuantized(section.mode) ? 24 : 8); ++repeat) {
    Recipe recipe = Plain(section);
    recipe.values = kHuge;
    recipe.inputs = section.random.Between(1, 4);
    recipe.cells = section.random.Between(33, 48);
    recipe.steps.size = 3;
    recipe.cell_clip = 0;
    if (repeat % 4 == 3) recipe.outputs = 5, recipe.peephole = true;
    section.Add(recipe);
  }
}

void LargestInputs(Section& section) {
  for (int repeat = 0; repeat < 2 && !IsQuantized(section.mode); ++repeat) {
    Recipe recipe = Plain(section);
    recipe.values = kHuge;
    recipe.scales = ScalePattern::kExtreme;
    recipe.inputs = section.random.Pick({5, 19});
    recipe.cells = 9;
    section.Add(recipe);
  }
}

// Long sums of one sign in many cells, where a rounding that leans shows in the mean error.
void LeaningSums(Section& section) {
  if (IsQuantized(section.mode)) return;
  for (const int inputs : {300, 1030}) {
    Recipe recipe(section.mode);
    recipe.values = kPositive;
    recipe.batch.size = 2;
    recipe.inputs = inputs;
    recipe.cells = 24;
    if (FamilyOf(section.mode) == Family::kRnn) recipe.activation = LOCKSTEP_NONE;
    section.Add(recipe);
  }
}

// A short cut for trained weights looks at whole tensors, so each pattern needs many draws. With x
// as wide as h, W and R can be one buffer too.
void TrainedWeights(Section& section) {
  using enum WeightPattern;
  for (int repeat = 0; repeat < 16; ++repeat) {
    Recipe recipe = Varied(section);
    recipe.inputs = recipe.cells = section.random.Pick({4, 8, 16, 17, 32, 35});
    recipe.weights = section.random.Pick({kInitial, kPruned, kPruned, kFloat16, kTrained});
    recipe.calls = {kRun, kRun};
    recipe.shared = repeat % 4 == 0;
    if (recipe.shared) recipe.host = Host::kArena, recipe.outputs = 0;
    section.Add(recipe);
  }
}

}  // namespace

std::vector<SectionEntry> SequenceValueSections() {
  return {{"values", SequenceValues, 1, 3},
          {"sums", LargestSums},
          {"warm", WarmStarts},
          {"bits", LastBits},
          {"roundings", ManyRoundings},
          {"scales", Scales},
          {"large", LargeShapes},
          {"hold", HoldAndRelease, 2, 3},
          {"far", FarArguments, 2, 2},
          {"counters", Counters, 2, 2},
          {"dense", DenseArguments, 2},
          {"largest", LargestInputs, 2},
          {"leaning", LeaningSums, 2},
          {"trained", TrainedWeights, 2, 3}};
}

}  // namespace lockstep
