// The cases of a binary operator, by where its kernels go wrong.
#include <algorithm>

#include "conformance/cases/suites/sections.h"
#include "models/ops/size_limits.h"
#include "models/recipe/kind.h"
#include "models/recipe/rules.h"

namespace lockstep {
namespace {

using enum CallKind;

constexpr Side kSides[] = {Side::kNeither, Side::kA, Side::kB};

Activation AnyActivation(Random& random) { return static_cast<Activation>(random.Between(0, 5)); }

std::vector<int> AroundPowersOfTwo(int low, int high) {
  std::vector<int> sizes;
  for (int power = low; power <= high; power *= 2) {
    sizes.insert(sizes.end(), {power - 1, power, power + 1});
  }
  return sizes;
}

// Just past a power of two, with a remainder for any vector.
int Past(int power, Random& random) { return power + random.Pick({3, 5, 11, 19}); }

// The shapes, with the other options drawn. The shift path cannot broadcast, so it gets the larger.
Recipe Varied(Section& section, Shape a, Shape b) {
  Random& random = section.random;
  if (section.mode == LOCKSTEP_ADD_INT16_SHIFT) a = b = ElementCount(a) > ElementCount(b) ? a : b;
  Recipe recipe(section.mode);
  recipe.binary.a = Known(a);
  recipe.binary.b = Known(b);
  // A few clamped elements could all be equal, which would prove nothing.
  if (std::min(ElementCount(a), ElementCount(b)) >= 8 && random.OneIn(3)) {
    recipe.activation = static_cast<Activation>(random.Between(1, 3));
  }
  if (random.OneIn(4)) recipe.binary.constant = random.Pick(kSides);
  if (random.OneIn(4)) recipe.binary.in_place = random.Pick(kSides);
  if (random.OneIn(6)) recipe.values = random.Pick({ValuePattern::kTies, ValuePattern::kSpread});
  if (random.OneIn(6) && a == b) recipe.zeros = ZeroPattern::kMixed;
  if (random.OneIn(6)) recipe.calls = {kRun, random.Pick({kRun, kRun, kAgain})};
  recipe.binary.pot_flag = random.OneIn(3);
  return recipe;
}

// Every remainder of a vector or an unrolled block, alone and in broadcast rows.
void Remainders(Section& section) {
  for (int length = 1; length <= (section.full ? 272 : 130); ++length) {
    section.Add(Varied(section, {length}, {length}));
    if (length > 66 && !section.full) continue;
    const int rows = section.random.Between(2, 4);
    for (const Shape& other : {Shape{length}, Shape{rows, 1}}) {
      const Shape whole = {rows, length};
      section.Add(section.random.OneIn(2) ? Varied(section, whole, other)
                                          : Varied(section, other, whole));
    }
  }
}

void LargeSizes(Section& section) {
  for (const int size : AroundPowersOfTwo(256, 1 << 17)) {
    Recipe recipe = Varied(section, {size}, {size});
    recipe.calls = {kRun};
    section.Add(recipe);
  }
  for (const int size : AroundPowersOfTwo(128, 1024)) {
    const int other = section.random.Between(2, 5);
    section.Add(Varied(section, {other, size}, {size}));
    section.Add(Varied(section, {other}, {size, other}));
    section.Add(Varied(section, {}, {size}));
  }
  section.Add(Varied(section, {1, 56, 56, 24}, {24}));
  section.Add(Varied(section, {257, 1}, {1, 257}));
  if (section.mode == LOCKSTEP_ADD_INT16_SHIFT) return;
  // A stride past 16 bits.
  Recipe long_rows = Varied(section, {2, 65537}, {2, 1});
  long_rows.calls = {kRun};
  section.Add(long_rows);
}

// Each base-3 digit of the pattern says who has that axis: both, only a or only b.
void AddPattern(Section& section, int rank, int pattern) {
  Shape a, b;
  for (int axis = 0; axis < rank; ++axis, pattern /= 3) {
    const int size = section.random.Between(2, axis + 1 == rank ? 9 : (rank > 5 ? 2 : 4));
    a.push_back(pattern % 3 == 2 ? 1 : size);
    b.push_back(pattern % 3 == 1 ? 1 : size);
  }
  Shape& shorter = section.random.OneIn(2) ? a : b;
  while (!shorter.empty() && shorter[0] == 1 && !section.random.OneIn(4)) {
    shorter.erase(shorter.begin());
  }
  section.Add(Varied(section, a, b));
}

void Broadcasts(Section& section) {
  int patterns = 1;
  int alternating = 0;  // no two neighbouring axes can be merged
  for (int rank = 1; rank <= kMaxRank; ++rank) {
    patterns *= 3;
    alternating = 3 * alternating + 1 + rank % 2;
    const bool all = rank <= (section.full ? 6 : 4) && section.mode != LOCKSTEP_ADD_INT16_SHIFT;
    for (int n = 0; n < (all ? patterns : 8); ++n) {
      AddPattern(section, rank, all ? n : section.random.Between(0, patterns - 1));
    }
    AddPattern(section, rank, 0);
    AddPattern(section, rank, alternating);
  }
}

void ScalarsAndEmpties(Section& section) {
  const std::pair<Shape, Shape> kPairs[] = {{{}, {}},
                                            {{}, {1}},
                                            {{}, {19}},
                                            {{1, 1, 1}, {35}},
                                            {{1}, {2, 3, 4}},
                                            {{1, 1}, {1, 1}},
                                            {{2, 3, 4}, {1, 1, 3, 4}},
                                            {{5, 1, 3}, {5, 1, 1}},
                                            {{0}, {0}},
                                            {{0}, {}},
                                            {{0, 2}, {1, 2}},
                                            {{3, 0}, {3, 1}},
                                            {{1, 0, 1}, {1, 0, 1}},
                                            {{2, 0, 3}, {3}},
                                            {{0, 1}, {1, 0}}};
  for (const auto& [first, second] : kPairs) {
    for (const bool swapped : {false, true}) {
      Recipe recipe = Varied(section, swapped ? second : first, swapped ? first : second);
      recipe.calls = {kRun, kRun};
      recipe.binary.constant = Side::kNeither;
      section.Add(recipe);
      recipe.binary.constant = section.random.Pick({Side::kA, Side::kB});
      section.Add(recipe);
    }
  }
}

// Constants, one tensor twice and in-place outputs, under every activation.
void Roles(Section& section) {
  for (int activation = 0; activation <= LOCKSTEP_SIGN_BIT; ++activation) {
    for (int role = 0; role < 4; ++role) {
      for (const Side in_place : kSides) {
        const Shape shape = {2, section.random.Between(1, 3), section.random.Between(9, 24)};
        Recipe recipe = Varied(section, shape, shape);
        recipe.activation = static_cast<Activation>(activation);
        recipe.binary.same = role == 3;
        recipe.binary.constant = kSides[role % 3];
        recipe.binary.in_place = in_place;
        recipe.calls = {kRun, kRun};
        section.Add(recipe);
      }
    }
  }
}

void Values(Section& section) {
  const int repeats = IsQuantized(section.mode) ? 2 : 6;
  for (const ValuePattern values : ValuePatternsOf(section)) {
    for (const ScalePattern scales : ScalePatternsOf(section)) {
      for (int repeat = 0; repeat < repeats && Shows(values, scales); ++repeat) {
        const int length = section.random.Between(40, 100);
        Recipe recipe = Varied(section, {3, length}, {section.random.Pick({3, 3, 1}), length});
        recipe.values = values;
        recipe.scales = scales;
        const bool drawn = IsQuantized(section.mode) && repeat > 0;
        recipe.activation = drawn ? AnyActivation(section.random) : static_cast<Activation>(repeat);
        section.Add(recipe);
      }
    }
  }
  for (int activation = 0; activation < 4; ++activation) {
    for (const ZeroPattern zeros : {ZeroPattern::kZero, ZeroPattern::kLow, ZeroPattern::kHigh}) {
      Recipe recipe = Varied(section, {67}, {67});
      recipe.activation = static_cast<Activation>(activation);
      recipe.values = zeros == ZeroPattern::kZero ? ValuePattern::kUniform : ValuePattern::kBounds;
      // With the highest zero point, RELU leaves one code.
      recipe.zeros = zeros == ZeroPattern::kHigh && activation % 2 ? ZeroPattern::kTypical : zeros;
      section.Add(recipe);
    }
  }
}

// A kernel has a loop of its own for an operand that stays the same along a row.
void AddRepeatedOperand(Section& section, ValuePattern values, ScalePattern scales) {
  for (const bool scalar : {false, true}) {
    const int length = section.random.Between(33, 40);
    Shape a = scalar ? Shape{length} : Shape{12, length};
    Shape b = scalar ? Shape{} : Shape{12, 1};
    if (section.random.OneIn(2)) std::swap(a, b);
    Recipe recipe = Varied(section, a, b);
    recipe.values = values;
    recipe.scales = scales;
    recipe.binary.constant = Side::kNeither;
    recipe.calls.assign(scalar ? 3 : 1, kRun);
    section.Add(recipe);
  }
}

void RepeatedOperands(Section& section) {
  if (section.mode == LOCKSTEP_ADD_INT16_SHIFT) return;
  for (const ValuePattern values : ValuePatternsOf(section)) {
    if (values != ValuePattern::kSweep) AddRepeatedOperand(section, values, ScalePattern::kTypical);
  }
  for (const ScalePattern scales : ScalePatternsOf(section)) {
    AddRepeatedOperand(section, ValuePattern::kUniform, scales);
  }
}

// Where scales or zero points agree, a kernel may take a short cut.
void LikeQuantization(Section& section) {
  if (TypeSize(Info(section.mode).values) > 1) return;
  for (const ScalePattern scales :
       {ScalePattern::kEqual, ScalePattern::kHalf, ScalePattern::kPot}) {
    for (const ZeroPattern zeros : {ZeroPattern::kZero, ZeroPattern::kLow, ZeroPattern::kHigh}) {
      Recipe recipe = Varied(section, {67}, {67});
      recipe.activation = LOCKSTEP_NONE;
      recipe.scales = scales;
      recipe.zeros = zeros;
      section.Add(recipe);
    }
  }
}

// Each scale pattern against each activation's bounds.
void Bounds(Section& section) {
  if (!IsQuantized(section.mode)) return;
  for (const ScalePattern scales : ScalePatternsOf(section)) {
    for (const Activation activation : {LOCKSTEP_RELU, LOCKSTEP_RELU_N1_TO_1, LOCKSTEP_RELU6}) {
      Recipe recipe = Varied(section, {99}, {99});
      recipe.values = ValuePattern::kUniform;
      recipe.zeros = ZeroPattern::kTypical;
      recipe.scales = scales;
      recipe.activation = activation;
      section.Add(recipe);
    }
  }
}

// Every pair of 8-bit values, or every 16-bit value.
void Sweeps(Section& section) {
  if (TypeSize(Info(section.mode).values) > 2) return;
  for (const ScalePattern scales : ScalePatternsOf(section)) {
    if (scales == ScalePattern::kCoarse) continue;  // it is about the activations
    Recipe recipe(section.mode);
    recipe.binary.a = recipe.binary.b = Known({256, 256});
    recipe.values = ValuePattern::kSweep;
    recipe.scales = scales;
    section.Add(recipe);
  }
}

void Resizes(Section& section) {
  const std::pair<Dimensions, Dimensions> kPairs[] = {
      {{{3, true}, {7}}, {{3, true}, {7}}},
      {{{2}, {17, true}}, {{2}, {17, true}}},
      {{{1, true}, {9}}, {{9}}},
      {{{1, true}, {5}}, {{4}, {5}}},
      {{{3}, {6}}, {{3, true}, {1, true}}},
      {{{2, true}, {3, true}, {5}}, {{2, true}, {1}, {5}}}};
  for (const auto& [a, b] : kPairs) {
    Recipe recipe = Varied(section, {}, {});
    recipe.binary.a = a;
    recipe.binary.b = section.mode == LOCKSTEP_ADD_INT16_SHIFT ? a : b;
    section.Add(recipe);
    recipe.calls = {kRun, kResize, kResize, kRun};
    section.Add(recipe);
  }
}

// A column and a row of the same bytes, at one address.
void SharedOperands(Section& section) {
  if (section.mode == LOCKSTEP_ADD_INT16_SHIFT) return;
  for (const int size : {5, 19, 37}) {
    Recipe recipe(section.mode);
    recipe.binary.a = Known({size, 1});
    recipe.binary.b = Known({1, size});
    if (size == 19) std::swap(recipe.binary.a, recipe.binary.b);
    recipe.shared = true;
    recipe.host = Host::kArena;
    section.Add(recipe);
  }
}

void ThinAndLarge(Section& section) {
  Random& random = section.random;
  const auto add = [&](const Shape& a, const Shape& b, int calls = 1) {
    Recipe recipe(section.mode);
    recipe.binary.a = Known(a);
    recipe.binary.b = Known(section.mode == LOCKSTEP_ADD_INT16_SHIFT ? a : b);
    if (random.OneIn(2)) std::swap(recipe.binary.a, recipe.binary.b);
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

// Turns on each flag in a few cases. It may need others to be on or off.
void Flags(Section& section) {
  constexpr int kCases = 4, kTries = 200;
  for (const RecipeWord& word : kBinaryRecipes.words) {
    for (int tried = 0, added = 0; word.IsFlag() && tried < kTries && added < kCases; ++tried) {
      Recipe recipe = Varied(section, {3, 19}, {3, 19});
      word.read(word.example, recipe);
      if (word.IsDefault(WithoutMisfits(recipe))) continue;
      section.Add(recipe);
      ++added;
    }
  }
}

}  // namespace

bool Shows(ValuePattern values, ScalePattern scales) {
  if (values == ValuePattern::kSweep) return false;  // it needs a section of its own
  // Under these scales, small inputs would all round to one output.
  const bool coarse = scales == ScalePattern::kWide || scales == ScalePattern::kEqual ||
                      scales == ScalePattern::kHalf;
  return !coarse || (values != ValuePattern::kTiny && values != ValuePattern::kCancel);
}

std::vector<SectionEntry> BinarySections() {
  return {{"remainders", Remainders},
          {"large", LargeSizes},
          {"broadcasts", Broadcasts},
          {"scalars", ScalarsAndEmpties},
          {"roles", Roles},
          {"values", Values},
          {"bounds", Bounds},
          {"repeated", RepeatedOperands},
          {"alike", LikeQuantization},
          {"sweeps", Sweeps},
          {"resizes", Resizes},
          {"flags", Flags},
          {"shared", SharedOperands},
          {"array", BinaryArray},
          {"thin", ThinAndLarge}};
}

}  // namespace lockstep
