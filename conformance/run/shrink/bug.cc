#include "conformance/run/shrink/bug.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep {
namespace {

Words AllWords(const Recipe& recipe, const Traits& traits) {
  Words words = OptionWords(recipe, traits);
  const auto add_sizes = [&](std::string_view key, std::initializer_list<int> limits) {
    for (const int limit : limits) {
      if (traits.Number(key) > limit) words.insert(fmt::format("{}>{}", key, limit));
    }
  };
  if (IsElementwise(recipe.mode)) {
    add_sizes("rank", {1, 4});
    add_sizes("elements", {1, 64});
  }
  for (const char* key : {"b", "t", "i", "c"}) add_sizes(key, {1, 64});
  if (traits.Number("o") < traits.Number("c")) words.insert("o<c");
  if (traits.Number("o") > traits.Number("c")) words.insert("o>c");
  const int usual_scale = Recipe(recipe.mode).layer.cell_exponent;
  if (recipe.layer.cell_exponent != usual_scale) {
    words.insert(fmt::format("cell_scale{}{}", recipe.layer.cell_exponent < usual_scale ? '<' : '>',
                             usual_scale));
  }
  return words;
}

// In a sequence, feedback turns any error into any other. And a float's last place is no line
// between two bugs, as an integer's one step is.
Deviation TellingDeviation(Mode mode, Deviation deviation) {
  const bool last_place = deviation == Deviation::kOneStep && IsFloat(Info(mode).values);
  const bool tells = !IsRecurrent(mode) ? !last_place : deviation == Deviation::kNotFinite;
  return tells ? deviation : Deviation::kOther;
}

bool ShareKernels(const BugSigns& one, const BugSigns& other) {
  // What goes wrong between operators seldom depends on their arithmetic.
  if (IsOfGraph(one) || IsOfGraph(other)) return IsOfGraph(one) == IsOfGraph(other);
  return KernelFamily(PartMode(one.mode)) == KernelFamily(PartMode(other.mode));
}

bool MayBeStrayWrite(const BugSigns& bug) {
  return bug.symptom == "crash" || bug.kind == FailureKind::kNotRepeatable;
}

bool IsOption(const std::string& word) { return word.find_first_of("<>") == word.npos; }

std::string DefectOf(const BugSigns& bug) {
  const auto found = bug.has.lower_bound("invalid=");
  return found != bug.has.end() && found->starts_with("invalid=") ? *found : "";
}

}  // namespace

BugSigns BugSigns::Of(const Shrunk& shrunk, const Traits& traits) {
  const Recipe& recipe = shrunk.recipe;
  BugSigns bug = {.mode = recipe.mode,
                  .kind = shrunk.failure.kind,
                  .symptom = Symptom(shrunk.failure),
                  .deviation = TellingDeviation(recipe.mode, shrunk.failure.deviation),
                  .off_by_one = shrunk.off_by_one,
                  .recurrence = shrunk.recurrence,
                  .has = AllWords(recipe, traits)};
  if (shrunk.recurrence == Recurrence::kAlways) {
    bug.needs = bug.has;
  } else if (shrunk.recurrence != Recurrence::kUnknown) {
    bug.needs = OptionWords(recipe, traits);
  }
  if (IsGraph(recipe)) bug.needs.emplace(kGraphTrait);
  return bug;
}

bool AreAlike(const BugSigns& one, const BugSigns& other) {
  return ShareKernels(one, other) && one.symptom == other.symptom &&
         (IsRecurrent(one.mode) || one.deviation == other.deviation);
}

bool Explains(const BugSigns& known, const BugSigns& other) {
  // A defect or an error's text tells the cause, whichever kernel it comes from.
  if (!DefectOf(known).empty() || !DefectOf(other).empty())
    return DefectOf(known) == DefectOf(other) && known.symptom == other.symptom;
  if (known.kind == FailureKind::kError && known.symptom == other.symptom && known.has == other.has)
    return true;

  if (!ShareKernels(known, other) || !std::ranges::includes(other.has, known.needs)) return false;
  // What a stray write hits depends on the heap, which every further option and size shifts.
  if (MayBeStrayWrite(known) && MayBeStrayWrite(other) &&
      std::ranges::any_of(known.needs, IsOption))
    return true;
  if (!AreAlike(known, other)) return false;
  // Many patterns of values lead to one overflow, and some only with more options.
  if (known.deviation == Deviation::kNotFinite && other.deviation == Deviation::kNotFinite)
    return true;

  switch (other.recurrence) {
    case Recurrence::kAlways:
    case Recurrence::kOften:
      return known.off_by_one == other.off_by_one &&
             std::ranges::includes(known.needs, other.needs);
    case Recurrence::kRarely:
      // In an LSTM a rare rounding error may have grown on its way to the output.
      return known.off_by_one == other.off_by_one || (known.off_by_one && IsRecurrent(known.mode));
    case Recurrence::kUnknown:
      return true;
  }
}

}  // namespace lockstep
