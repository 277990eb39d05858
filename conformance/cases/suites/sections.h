// The generator of the next version's own cases, and what its parts are written with.
#pragma once

#include <string_view>
#include <vector>

#include "base/random.h"
#include "models/recipe/recipe.h"
#include "models/recipe/rules.h"

namespace lockstep {

// One kind of case in one mode. It has its own random stream, so sections do not move each other.
class Section {
 public:
  Section(Mode of, bool in_full, Random stream, std::vector<Recipe>& recipes)
      : mode(of), full(in_full), random(stream), hosts_(stream.Fork("hosts")), recipes_(recipes) {}

  // Gives the recipe a seed, a placement and a host, and drops the options that do not go with the
  // rest.
  void Add(Recipe recipe);

  const Mode mode;
  const bool full;
  Random random;

 private:
  Random hosts_;
  std::vector<Recipe>& recipes_;
};

struct SectionEntry {
  std::string_view name;
  void (*fill)(Section&);
  bool for_published_modes = false;  // too, since their lists lack such cases
};

std::vector<SectionEntry> BinarySections();
std::vector<SectionEntry> RecurrentSections();

// Seeds lie below this, and each --seed adds it once more.
inline constexpr int kSeedsPerSuiteSeed = 1000;

// Distinct recipes, the varied ones first. The modes before `published_modes` have a list already.
std::vector<Recipe> GeneratedRecipes(bool full, int published_modes);

// Whether a binary operator on these patterns can prove anything.
bool Shows(ValuePattern values, ScalePattern scales);
void BinaryArray(Section& section);

inline std::vector<ValuePattern> ValuePatternsOf(const Section& section) {
  return PatternsOf<ValuePattern>(section.mode);
}
inline std::vector<ScalePattern> ScalePatternsOf(const Section& section) {
  return PatternsOf<ScalePattern>(section.mode);
}

}  // namespace lockstep
