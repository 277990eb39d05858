#include "models/recipe/word_table.h"

#include "models/recipe/kind.h"

namespace lockstep {

bool RecipeWord::IsDefault(const Recipe& recipe) const {
  // Made once, since a suite asks this millions of times.
  static const auto defaults = [] {
    std::vector<Recipe> by_mode;
    for (const ModeInfo& info : kModes) by_mode.emplace_back(info.mode);
    return by_mode;
  }();
  return equal(recipe, defaults[recipe.mode]);
}

std::string RecipeWord::Text(const Recipe& recipe) const {
  const std::string value = spelled ? value_text(recipe) : "";
  return std::string(name) + (value.empty() ? "" : "=" + value);
}

Recipe OptionsOf(const Case& test) {
  const Op op = test.model.op;
  Recipe recipe(ModeOf(test.model).value_or(RowOf(op).first_mode));
  for (const RecipeWord& word : KindOf(recipe).words) {
    if (word.take && word.IsOf(op)) word.take(test, recipe);
  }
  return recipe;
}

}  // namespace lockstep
