// The RNN and LSTM cases of a suite that aim at options, sizes and calls.
#include "conformance/cases/suites/sequence_sections.h"

#include <algorithm>
#include <utility>

namespace lockstep {
namespace {

using enum CallKind;
using enum ValuePattern;

bool IsLstm(const Section& section) { return FamilyOf(section.mode) == Family::kLstm; }

// Each bit of `bits` is one option.
Recipe WithStructure(Recipe recipe, int bits, Random& random) {
  const auto next = [&bits] { return std::exchange(bits, bits >> 1) & 1; };
  recipe.time_major = next();
  recipe.cifg = next();
  recipe.peephole = next();
  recipe.outputs = next() ? random.Between(1, 12) : 0;
  recipe.proj_bias = next();
  recipe.layer_norm = next();
  recipe.diagonal = next();
  recipe.inputs20 = next();
  recipe.cell_clip = next() ? DrawCellClip(random) : 0;
  recipe.proj_clip = next() ? DrawProjClip(random) : 0;
  if (recipe.layer_norm) recipe.cells = std::max(recipe.cells, 3);
  if (recipe.diagonal && recipe.outputs > 0) recipe.outputs = recipe.cells;
  return recipe;
}

// Every valid combination of the structural options.
void Structures(Section& section) {
  for (int bits = 0; bits < 1 << 10; ++bits) {
    Recipe recipe = WithStructure(Plain(section), bits, section.random);
    recipe.steps.size = std::max(recipe.steps.size, 2);
    const Recipe fitting = WithoutMisfits(recipe);
    recipe.cell_exponent = fitting.cell_exponent;
    if (OperatorOf(section.mode).single_step) recipe.steps = fitting.steps;
    if (recipe == fitting) section.Add(recipe);
  }
}

void Activations(Section& section) {
  for (int activation = 0; activation <= LOCKSTEP_SIGN_BIT; ++activation) {
    for (int repeat = 0; repeat < 12; ++repeat) {
      Recipe recipe = Varied(section);
      recipe.activation = static_cast<Activation>(activation);
      recipe.time_major = repeat % 2;
      recipe.cells += 4;
      // SIGN_BIT of a cell state of exactly zero may be either, so start from another.
      if (activation == LOCKSTEP_SIGN_BIT) recipe.calls = {kWarm};
      const bool clamps = activation == LOCKSTEP_RELU6 || activation == LOCKSTEP_RELU_N1_TO_1;
      if (clamps && repeat >= 9) recipe.values = kSaturate;
      section.Add(recipe);
    }
  }
}

void SizesOfOne(Section& section) {
  for (int ones = 0; ones < 32; ++ones) {
    Recipe recipe = Plain(section);
    recipe.batch.size = ones & 1 ? 1 : 2;
    recipe.steps.size = ones & 2 ? 1 : 3;
    recipe.inputs = ones & 4 ? 1 : 5;
    recipe.cells = ones & 8 ? 1 : 4;
    recipe.outputs = ones & 16 ? 1 : 0;
    section.Add(recipe);
  }
  for (int empty = 0; empty < 4; ++empty) {
    Recipe recipe = Varied(section);
    recipe.time_major = empty & 1;
    (empty & 2 ? recipe.batch : recipe.steps).size = 0;
    if (empty == 3 && section.version > 1) recipe.calls = {kRun, kReset};
    section.Add(recipe);
    if (empty & 2) continue;
    // The state has to outlast a call that does nothing.
    recipe.steps.unknown = true;
    recipe.calls = {kWarm, kResize};
    section.Add(recipe);
  }
}

void AddWidth(Section& section, int size) {
  Recipe wide_input = Varied(section);
  wide_input.inputs = size;
  Recipe many_cells = Varied(section);
  many_cells.cells = size;
  Recipe wide_output = Varied(section);
  wide_output.outputs = size;
  if (size > 64) {
    // Layer norm would magnify the bound of a long float sum.
    wide_input.layer_norm = wide_output.layer_norm = false;
    many_cells.batch.size = section.random.Between(1, 2);
    many_cells.steps.size = 2;
    many_cells.calls = {kRun};
  }
  // A dense R of this size is most of the gate's time, so one size in three has it.
  if (size > 200 && (size & (size - 1)) != 0 && !section.full) many_cells.outputs = 5;
  if (size > 600 && !section.full) many_cells.outputs = 5;
  if (size > 200 && many_cells.layer_norm) many_cells.values = kSparse;
  section.Add(wide_input);
  // uint8 weights are int8's bytes again, so the gate spares them most of the largest matrices.
  const bool spared = Info(section.mode).weights == LOCKSTEP_UINT8 && size > 200 && size % 4 != 1;
  // These have no projection to make R small.
  const bool repeats_much =
      section.version > 1 && size > 600 && size % 4 != 1 && !MayProject(section.mode);
  if (!(spared || repeats_much) || section.full) section.Add(many_cells);
  if (MayProject(section.mode)) section.Add(wide_output);
}

// Every remainder of a vector or an unrolled block, then the powers of two.
void Widths(Section& section) {
  if (section.sparing()) {
    for (int size = 25; size <= 49; size += 3) AddWidth(section, size);
    for (const int size : {64, 129, 257}) AddWidth(section, size);
    return;
  }
  for (int size = 2; size <= (section.full ? 100 : 49); ++size) AddWidth(section, size);
  for (const int size : AroundPowersOfTwo(64, 1024)) AddWidth(section, size);
}

void BatchesAndSteps(Section& section) {
  for (int size = 4; size <= 17; ++size) {
    for (const bool time_major : {false, true}) {
      Recipe many_rows = Varied(section);
      many_rows.batch.size = size;
      many_rows.cells = section.random.Between(4, 36);
      many_rows.time_major = time_major;
      section.Add(many_rows);
    }
    Recipe many_steps = Varied(section);
    many_steps.steps.size = size;
    section.Add(many_steps);
  }
  for (const int steps : AroundPowersOfTwo(32, 256)) {
    Recipe recipe = Varied(section);
    recipe.steps.size = steps;
    recipe.batch.size = section.random.Between(1, 2);
    recipe.calls = {kRun};
    // A peephole through layer norm widens c's bound faster than the forget gate narrows it.
    recipe.peephole &= !recipe.layer_norm || IsQuantized(section.mode);
    section.Add(recipe);
  }
}

// Many real bugs need the second call.
void Calls(Section& section) {
  const std::vector<CallKind> kSequences[] = {{kRun, kRun, kRun},
                                              {kRun, kAgain},
                                              {kRun, kReset},
                                              {kRun, kRun, kReset, kRun},
                                              {kWarm},
                                              {kRun, kWarm, kRun},
                                              {kWarm, kReset},
                                              {kReset, kRun},
                                              {kRun, kWeights, kRun},
                                              {kWeights, kReset, kWeights},
                                              {kRun, kResize, kResize},
                                              {kWarm, kResize, kReset, kResize}};
  for (const std::vector<CallKind>& calls : kSequences) {
    for (int repeat = 0; repeat < 4; ++repeat) {
      Recipe recipe = repeat < 2 ? Plain(section) : Varied(section);
      recipe.calls = calls;
      recipe.time_major = repeat % 2;
      if (repeat == 0) recipe.steps.size = 1;  // streaming
      recipe.fed_weights = std::ranges::count(calls, kWeights) > 0;
      recipe.steps.unknown = std::ranges::count(calls, kResize) > 0;
      section.Add(recipe);
    }
  }
  Recipe stream = Plain(section);
  stream.steps.size = 1;
  stream.calls.assign(20, kRun);
  section.Add(stream);
}

void Oddities(Section& section) {
  for (int repeat = 0; repeat < 24; ++repeat) {
    Recipe recipe = Varied(section);
    const int oddity = repeat % 6;
    recipe.half_diagonal = oddity == 0;
    recipe.ignored_inputs = oddity == 1;
    if (repeat == 1) recipe.cifg = recipe.peephole = true;
    recipe.flat_state = oddity == 2;
    recipe.fed_weights = oddity == 3;
    recipe.batch.unknown = oddity == 4;
    recipe.steps.unknown = oddity == 4 && repeat > 12;
    if (oddity == 5) {
      // A clip below one code is off in int8 and 0 in 16x8. One past the type is the type's end.
      recipe.cell_clip = IsQuantized(section.mode) && repeat < 12 ? 1e-5f : 1000;
      recipe.proj_clip = PartMode(section.mode) == LOCKSTEP_LSTM_INT8 && repeat < 12 ? 1e-3f : 1000;
    }
    section.Add(recipe);
  }
  // From a reset state, a zero input leaves layer norm no variance, and RELU may leave m zero.
  for (int repeat = 0; repeat < 6 && IsLstm(section); ++repeat) {
    Recipe recipe = Plain(section);
    recipe.values = kZero;
    recipe.calls = {kRun};
    recipe.outputs = 4;
    recipe.layer_norm = repeat == 0;
    recipe.proj_bias = true;
    recipe.activation = repeat == 0 ? LOCKSTEP_TANH : LOCKSTEP_RELU;
    recipe.cells = repeat == 0 ? 8 : 1;
    section.Add(recipe);
  }
  // It may have no finite row, but must not crash.
  Recipe non_finite = Varied(section);
  non_finite.values = kNonFinite;
  non_finite.inputs = 20;
  section.Add(non_finite);
}

// Half the rows of x are not finite, so among this many some finite row lies beside one. An odd
// width shows a tail that reads on into the next row, and multiplies that by zero.
void NonFiniteNeighbours(Section& section) {
  if (IsQuantized(section.mode)) return;
  for (const bool time_major : {false, true}) {
    Recipe recipe = Plain(section);
    recipe.values = kNonFinite;
    recipe.time_major = time_major;
    recipe.batch = {17};
    recipe.steps = {time_major ? 2 : 1};
    recipe.inputs = time_major ? 21 : 7;
    section.Add(recipe);
  }
}

}  // namespace

float DrawCellClip(Random& random) { return random.Pick({0.25f, 0.5f, 0.8f, 1.5f, 10.0f}); }
float DrawProjClip(Random& random) { return random.Pick({0.2f, 0.3f, 0.6f, 2.0f}); }

Recipe Plain(Section& section) {
  Random& random = section.random;
  Recipe recipe(section.mode);
  recipe.batch = {random.Between(1, 3)};
  recipe.steps = {random.Between(1, 5)};
  recipe.inputs = random.Between(1, 12);
  recipe.cells = random.Between(1, 12);
  recipe.time_major = random.OneIn(2);
  if (random.OneIn(3)) recipe.cell_clip = DrawCellClip(random);
  recipe.cell_exponent = random.Between(-15, -9);
  if (random.OneIn(4)) recipe.calls = {random.Pick({kRun, kWarm}), kRun};
  ComposeAtRandom(recipe, random);
  return recipe;
}

Recipe Varied(Section& section) {
  Random& random = section.random;
  Recipe recipe = Plain(section);
  if (random.OneIn(3)) return recipe;
  recipe.cifg = random.OneIn(3);
  recipe.peephole = random.OneIn(3);
  recipe.layer_norm = random.OneIn(4);
  if (random.OneIn(3)) recipe.outputs = random.Between(2, 12);
  recipe.proj_bias = random.OneIn(2);
  if (random.OneIn(3)) recipe.proj_clip = DrawProjClip(random);
  recipe.diagonal = random.OneIn(8);
  recipe.cells = std::max(recipe.cells, 4);
  if (random.OneIn(IsLstm(section) ? 5 : 2)) {
    recipe.activation = static_cast<Activation>(random.Between(0, 4));
  }
  if (random.OneIn(8)) recipe.zeros = ZeroPattern::kZero;
  return recipe;
}

std::vector<SectionEntry> SequenceSections() {
  std::vector<SectionEntry> sections = SequenceValueSections();
  sections.insert(sections.end(),
                  {{"directions", BothDirections, 2, 2},
                   {"latch", SmallLatch, 2},
                   {"single steps", SingleSteps, 2},
                   {"array", SequenceArray, 2},
                   {"plain array", PlainLstmArray, 2},
                   {"thin", LargeSequences, 2},
                   {"structures", Structures, 1, 3},
                   {"activations", Activations, 1, 4},
                   {"ones", SizesOfOne, 1, 2},
                   {"widths", Widths},
                   {"rows", BatchesAndSteps, 1, 4},
                   {"calls", Calls, 1, 3},
                   {"oddities", Oddities, 1, 2},
                   {"non-finite neighbours", NonFiniteNeighbours, 3},
                   {"flags", [](Section& section) { AddEachFlag(section, Varied); }, 2, 4}});
  return sections;
}

}  // namespace lockstep
