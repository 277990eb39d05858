// What the parts of a suite are written with.
#pragma once

#include <string_view>
#include <vector>

#include "models/base/random.h"
#include "models/recipe/recipe.h"

namespace lockstep {

// One kind of case in one mode. It has its own random stream, so sections do not move each other.
class Section {
 public:
  Section(Mode of, bool in_full, Random stream, std::vector<Recipe>& recipes)
      : mode(of), full(in_full), random(stream), recipes_(recipes) {}

  // Gives the recipe a seed and a placement, and drops the options that do not go with the rest.
  void Add(Recipe recipe);

  // Of the recipes that this section has added.
  int count() const { return count_; }

  const Mode mode;
  const bool full;
  Random random;

 private:
  std::vector<Recipe>& recipes_;
  int count_ = 0;
};

struct SectionEntry {
  std::string_view name;
  void (*fill)(Section&);
};

std::vector<SectionEntry> AddSections();
std::vector<SectionEntry> SequenceSections();

// The sizes just below, at and above each power of two from `low` to `high`.
std::vector<int> AroundPowersOfTwo(int low, int high);

// The patterns that the mode has, but for values that are not judged.
std::vector<ValuePattern> ValuePatternsOf(Mode mode);
std::vector<ScalePattern> ScalePatternsOf(Mode mode);

}  // namespace lockstep
