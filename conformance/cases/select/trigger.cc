#include "conformance/cases/select/trigger.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/words.h"

namespace lockstep {

std::optional<Recipe> CanonicalRecipe(const std::string& name) {
  if (!LooksLikeRecipe(name)) return std::nullopt;
  try {
    const Recipe recipe = ParseRecipe(name);
    if (RecipeText(recipe) == name) return recipe;
  } catch (const InputError&) {
    // A file whose name starts like a recipe.
  }
  return std::nullopt;
}

std::string KernelFamily(Mode mode) {
  const OperatorRow& op = OperatorOf(mode);
  if (!IsElementwise(mode))
    return IsQuantized(mode) ? ModeName(mode) : fmt::format("{} !quantized", op.name);
  std::vector<std::string_view> names;
  for (const ArithmeticRow& other : op.arithmetics) {
    const bool alike = other.numerics == Info(mode).numerics &&
                       (!IsQuantized(mode) || other.name == Info(mode).name ||
                        TypeSize(other.values) + TypeSize(Info(mode).values) == 2);
    // int8 stands before uint8.
    if (alike) names.insert(other.name == "int8" ? names.begin() : names.end(), other.name);
  }
  return fmt::format("{} {}", op.name, Join(names, "|"));
}

Words OptionWords(const Recipe& recipe, const Traits& traits) {
  constexpr std::string_view kImplied[] = {"hybrid",  "asymmetric", "quantized",
                                           "unusual", "invalid",    "file"};
  Words words;
  for (const std::string_view flag : FlagTraits()) {
    if (traits.Has(flag) && std::ranges::count(kImplied, flag) == 0) words.emplace(flag);
  }
  const Recipe defaults(recipe.mode);
  const auto add = [&](bool holds, std::string_view key) {
    if (holds && traits.Value(key)) words.insert(fmt::format("{}={}", key, *traits.Value(key)));
  };
  if (IsGraph(recipe)) words.emplace(kGraphTrait);
  if (IsGraph(recipe) && IsQuantized(recipe.mode)) words.emplace("quantized");
  add(recipe.graph.cell == GraphCell::kMotif, "motif");
  add(recipe.graph.form != defaults.graph.form, "form");
  add(recipe.graph.direction != defaults.graph.direction, "direction");
  add(recipe.graph.state != defaults.graph.state, "state");
  add(recipe.file_style != defaults.file_style, "file");
  add(!recipe.invalid.empty(), "invalid");
  add(recipe.activation != defaults.activation, "act");
  add(recipe.unary.from != defaults.unary.from, "from");
  add(recipe.memory != defaults.memory, "memory");
  add(recipe.host != defaults.host, "host");
  // These give values that no other pattern does.
  add(recipe.scales == ScalePattern::kFar, "scales");
  add(recipe.values == ValuePattern::kMinus128 || recipe.values == ValuePattern::kNonFinite,
      "values");
  if (traits.Number("calls") > 1) words.insert("calls>1");
  return words;
}

}  // namespace lockstep
