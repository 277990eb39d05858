// Selection::Aimed.
#include <algorithm>

#include "base/error.h"
#include "conformance/cases/select/selection.h"
#include "models/ops/size_limits.h"
#include "models/recipe/kind.h"
#include "models/recipe/recipe_sizes.h"

namespace lockstep {
namespace {

// A value that the word does not take changes nothing.
void SetWord(std::string_view name, std::optional<std::string> value, Recipe& recipe) try {
  const std::span<const RecipeWord> words = KindOf(recipe).words;
  const auto word = std::ranges::find(words, name, &RecipeWord::name);
  if (word == words.end() || name == "invalid") return;
  if (!value) return word->Reset(recipe);
  word->read(value->empty() ? word->example : *value, recipe);
} catch (const InputError&) {
  return;
}

void SetNumber(std::string_view key, int number, Recipe& recipe) {
  const bool is_elementwise = !IsGraph(recipe) && IsElementwise(recipe.mode);
  if (key == "calls") {
    recipe.calls.resize(std::clamp<int>(number, 1, kMaxCalls), CallKind::kRun);
  } else if (!is_elementwise) {
    SetWord(key, std::to_string(number), recipe);
  } else if (key == "elements" && number >= 0) {
    recipe.binary.a = Known({number});
    if (ElementCount(SizesOf(recipe.binary.b)) != 1 && IsBinary(recipe.mode))
      recipe.binary.b = recipe.binary.a;
  }
}

}  // namespace

void Selection::Test::Impose(const Traits& traits, Random& random, Recipe& recipe) const {
  if (comparison.empty()) {
    const size_t equals = std::min(key.find('='), key.size());
    return SetWord(
        std::string_view(key).substr(0, equals),
        negated ? std::nullopt : std::optional(key.substr(std::min(equals + 1, key.size()))),
        recipe);
  }
  const int64_t now = traits.Number(key).value_or(1);
  int64_t wanted = number + (other_key.empty() ? 0 : traits.Number(other_key).value_or(0));
  if (negated || comparison != "=") {
    const bool above = comparison.starts_with('>') != negated || comparison == "!=";
    const int size = static_cast<int>(std::min<int64_t>(std::abs(wanted), 1 << 20));
    wanted += above ? random.Between(0, size / 4 + 3) : -random.Between(0, std::max(size - 1, 1));
  }
  if (modulus > 0) wanted += now / modulus * modulus + (wanted < now % modulus ? modulus : 0);
  SetNumber(key, static_cast<int>(std::min<int64_t>(wanted, INT32_MAX)), recipe);
}

Recipe Selection::Aimed(Recipe recipe, Random& random) const {
  if (alternatives_.empty() || !recipe.invalid.empty()) return recipe;
  const AllOf& all = alternatives_[random.Between(0, static_cast<int>(alternatives_.size()) - 1)];
  // Twice, since one test may undo another.
  for (size_t turn = 0; turn < 2 * all.size(); ++turn) {
    const AnyOf& any = all[turn % all.size()];
    const Traits traits = TraitsOf(recipe);
    if (std::ranges::any_of(any, [&](const Test& test) { return test.Holds(traits); })) continue;
    Recipe changed = recipe;
    random.Pick(any).Impose(traits, random, changed);
    changed = WithoutMisfits(std::move(changed));
    if (changed == recipe && turn < all.size() && any[0].comparison.empty()) break;  // another mode
    if (RecipeProblem(changed).empty()) recipe = std::move(changed);
  }
  return recipe;
}

}  // namespace lockstep
