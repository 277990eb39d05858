// What the parts of a suite are written with.
#pragma once

#include <string_view>
#include <vector>

#include "base/random.h"
#include "models/recipe/recipe.h"

namespace lockstep {

// How far each table reached when a version of the suites was frozen. Rows are only ever appended,
// so later ones stay out of it.
struct TableSizes {
  size_t modes = kModeCount, value_patterns = std::size(kValuePatternNames),
         scale_patterns = std::size(kScalePatternNames), defects = SIZE_MAX;
};

// To save time, the gate has fewer cases of a mode whose cells are another mode's: in
// two directions, for one step, or with their weights typed uint8.
inline bool IsSparedInGate(Mode mode) {
  const ModeInfo& info = Info(mode);
  return FamilyOf(mode) != Family::kAdd && (info.part != mode || info.weights == LOCKSTEP_UINT8);
}

// One kind of case in one mode. It has its own random stream, so sections do not move each other.
class Section {
 public:
  Section(Mode of, int suite_version, bool in_full, TableSizes sizes, Random stream,
          std::vector<Recipe>& recipes)
      : mode(of),
        version(suite_version),
        full(in_full),
        tables(sizes),
        random(stream),
        since_version_2_(stream.Fork("hosts")),
        recipes_(recipes) {}

  // Gives the recipe a seed, a placement and a host, and drops the options that do not go with the
  // rest.
  void Add(Recipe recipe);

  // Of the recipes that this section has added.
  int count() const { return count_; }

  // Whether the gate has fewer cases of the mode, and whether smaller ones too.
  bool sparing() const { return version > 1 && !full && IsSparedInGate(mode); }
  bool shrinking() const { return sparing() && PartMode(mode) != mode; }

  const Mode mode;
  const int version;
  const bool full;
  const TableSizes tables;
  Random random;

 private:
  Random since_version_2_;
  std::vector<Recipe>& recipes_;
  int count_ = 0;
};

struct SectionEntry {
  std::string_view name;
  void (*fill)(Section&);
  int since = 1;   // the first version that has it
  int stride = 1;  // where the gate is sparing, it keeps one case in this many
};

std::vector<SectionEntry> AddSections();
std::vector<SectionEntry> SequenceSections();
// Whether an ADD of these patterns can prove anything.
bool Shows(ValuePattern values, ScalePattern scales);
void AddArray(Section& section);
void LargeAdds(Section& section);

// The sizes just below, at and above each power of two from `low` to `high`.
std::vector<int> AroundPowersOfTwo(int low, int high);

// The patterns that the mode has, but for values that are not judged.
std::vector<ValuePattern> ValuePatternsOf(const Section& section);
std::vector<ScalePattern> ScalePatternsOf(const Section& section);

// Turns on each flag of the mode in some of the recipes that `base` draws.
void AddEachFlag(Section& section, Recipe (*base)(Section&));

}  // namespace lockstep
