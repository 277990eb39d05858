// What a recipe's kind decides. Code asks this table, and not which operator it has.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "models/ops/sizes.h"
#include "models/recipe/word_table.h"

namespace lockstep {

struct Measured {
  std::string problem;
  Extent extent;
  double largest_tensor = 0;
};

// Sizes that change together.
using SizeGroup = std::function<std::vector<int*>(Recipe&)>;

// A step toward a simpler recipe. Its result may need WithoutMisfits.
using Edit = std::function<void(Recipe&)>;

struct RecipeKind {
  std::span<const RecipeWord> words;  // the common ones too, in canonical order
  // Supplies what follows from the words that a text has left out. Throws InputError.
  void (*complete)(Recipe&, std::span<const std::string_view> given);
  Measured (*measure)(const Recipe&);
  Case (*expand)(const Recipe&);
  // Whether no converter would write its activation or its shapes.
  bool (*is_unusual)(const Recipe&);

  std::vector<SizeGroup> (*size_groups)();  // steps, rows, then columns
  void (*take_smallest_sizes)(Recipe&);
  std::vector<Edit> (*shape_edits)(const Recipe&);
};

extern const RecipeKind kBinaryRecipes, kUnaryRecipes, kDenseRecipes, kRecurrentRecipes,
    kGraphRecipes;
inline constexpr const RecipeKind* kRecipeKinds[] = {
    &kBinaryRecipes, &kRecurrentRecipes, &kUnaryRecipes, &kDenseRecipes, &kGraphRecipes};

inline const RecipeKind& KindOf(const Recipe& recipe) {
  if (IsGraph(recipe)) return kGraphRecipes;
  return *ForKindOf(recipe.mode, &kBinaryRecipes, &kUnaryRecipes, &kDenseRecipes,
                    &kRecurrentRecipes);
}

// A recipe with all that the case shows of its options. It may have a problem.
Recipe OptionsOf(const Case& test);

}  // namespace lockstep
