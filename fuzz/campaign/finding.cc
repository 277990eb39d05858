#include "fuzz/campaign/finding.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/words.h"
#include "models/ops/sizes.h"

namespace lockstep::fuzz {
namespace {

Words AllWords(const Recipe& recipe, const Traits& traits) {
  Words words = OptionWords(recipe, traits);
  const auto add_sizes = [&](std::string_view key, std::initializer_list<int> quota) {
    for (const int limit : quota) {
      if (traits.Number(key) > limit) words.insert(fmt::format("{}>{}", key, limit));
    }
  };
  if (IsBinary(recipe.mode)) {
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

bool MayBeStrayWrite(const Finding& finding) {
  return finding.symptom == "crash" || finding.kind == FailureKind::kNotRepeatable;
}

bool IsOption(const std::string& word) { return word.find_first_of("<>") == word.npos; }

bool Explains(const Finding& known, const Finding& other) {
  if (known.target != other.target || known.family != other.family ||
      !std::ranges::includes(other.has, known.needs)) {
    return false;
  }
  // What a stray write hits depends on the heap, which every further option and size shifts.
  if (MayBeStrayWrite(known) && MayBeStrayWrite(other) &&
      std::ranges::any_of(known.needs, IsOption)) {
    return true;
  }
  if (known.symptom != other.symptom) return false;
  // In an LSTM a rare rounding error may have grown on its way to the output.
  const bool grown = known.off_by_one && !other.family.starts_with("add");
  switch (other.recurrence) {
    case Recurrence::kAlways:
      return false;
    case Recurrence::kOften:
      return known.off_by_one == other.off_by_one &&
             std::ranges::includes(known.needs, other.needs);
    case Recurrence::kRarely:
      return known.off_by_one == other.off_by_one || grown;
    default:
      return true;
  }
}

void AddCounts(const Finding& from, Finding& to) {
  to.modes.insert(from.modes.begin(), from.modes.end());
  to.failures += from.failures;
  to.shrunk += from.shrunk;
}

}  // namespace

std::string Finding::Key() const {
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", target, family, symptom, off_by_one,
                     static_cast<int>(recurrence), Join(needs, " "));
}

bool Finding::IsSmallerThan(const Finding& other) const {
  const auto size = [](const Finding& finding) {
    return std::tuple(finding.elements, finding.recipe.size(), std::string_view(finding.recipe));
  };
  return size(*this) < size(other);
}

Finding MakeFinding(const std::string& target, const Shrunk& shrunk) {
  const Recipe& recipe = shrunk.recipe;
  const Case test = RecipeCase(recipe);
  const Traits traits = TraitsOf(test);
  Finding finding = {.target = target,
                     .family = KernelFamily(recipe.mode),
                     .symptom = Symptom(shrunk.failure),
                     .off_by_one = shrunk.off_by_one,
                     .recurrence = shrunk.recurrence,
                     .recipe = test.name,
                     .elements = ElementCount(test.model),
                     .has = AllWords(recipe, traits),
                     .kind = shrunk.failure.kind,
                     .message = shrunk.failure.message,
                     .modes = {std::string(Info(recipe.mode).name)},
                     .failures = 1,
                     .shrunk = 1};
  if (shrunk.recurrence == Recurrence::kAlways) {
    finding.needs = finding.has;
  } else if (shrunk.recurrence != Recurrence::kUnknown) {
    finding.needs = OptionWords(recipe, traits);
  }
  return finding;
}

void Findings::Add(const Finding& finding) {
  const auto [place, is_new] = variants_.try_emplace(finding.Key(), finding);
  if (is_new) return;
  Finding& kept = place->second;
  // Only the first to find a case looks for its matches.
  if (kept.recipe == finding.recipe && kept.matches.empty()) kept.matches = finding.matches;
  AddCounts(finding.IsSmallerThan(kept) ? std::exchange(kept, finding) : finding, kept);
}

bool Findings::Holds(const Finding& finding) const {
  const auto known = variants_.find(finding.Key());
  return known != variants_.end() && !finding.IsSmallerThan(known->second);
}

bool Findings::Absorb(const std::string& target, const Recipe& recipe, const Traits& traits,
                      const Failure& failure) {
  const std::string family = KernelFamily(recipe.mode), symptom = Symptom(failure);
  const Words words = AllWords(recipe, traits);
  for (auto& [key, known] : variants_) {
    // A second bug may hide behind the first, and only shrinking would show it.
    const int enough = IsFatal(failure.kind)                                  ? 1
                       : known.off_by_one != IsOffByOne(failure, recipe.mode) ? 6
                                                                              : 3;
    if (known.target == target && known.family == family && known.symptom == symptom &&
        known.shrunk >= enough && std::ranges::includes(words, known.needs)) {
      known.modes.emplace(Info(recipe.mode).name);
      ++known.failures;
      return true;
    }
  }
  return false;
}

std::vector<Finding> Findings::Distinct() const {
  std::vector<Finding> all, distinct;
  for (const auto& [key, finding] : variants_) all.push_back(finding);
  std::ranges::sort(all, {}, [](const Finding& finding) {
    return std::tuple(finding.recurrence, finding.needs.size(), !finding.off_by_one, finding.Key());
  });
  for (Finding& finding : all) {
    const auto cause = std::ranges::find_if(
        distinct, [&](const Finding& known) { return Explains(known, finding); });
    if (cause == distinct.end()) {
      distinct.push_back(std::move(finding));
    } else {
      AddCounts(finding, *cause);
    }
  }
  std::ranges::sort(distinct, {}, &Finding::Key);
  return distinct;
}

std::string TriggerText(const Finding& finding) {
  std::string text =
      finding.family.substr(0, finding.family.find(' ') + 1) + Join(finding.modes, "|");
  for (const std::string& word : finding.needs) text += ' ' + word;
  return text;
}

}  // namespace lockstep::fuzz
