#include "conformance/cases/select/trigger.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"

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
  switch (mode) {
    case LOCKSTEP_ADD_FLOAT32:
    case LOCKSTEP_ADD_FLOAT16:
      return "add float32|float16";
    case LOCKSTEP_ADD_INT32:
    case LOCKSTEP_ADD_INT64:
    case LOCKSTEP_ADD_INT16_PLAIN:
      return "add int32|int64|int16-plain";
    case LOCKSTEP_ADD_UINT8:
    case LOCKSTEP_ADD_INT8:
      return "add int8|uint8";
    default:
      return IsQuantized(mode) ? ModeName(mode)
                               : fmt::format("{} !quantized", Info(OpOf(mode)).name);
  }
}

Words OptionWords(const Recipe& recipe, const Traits& traits) {
  constexpr std::string_view kImplied[] = {"hybrid", "asymmetric", "quantized", "unusual",
                                           "invalid"};
  Words words;
  for (const std::string_view flag : FlagTraits()) {
    if (traits.Has(flag) && std::ranges::count(kImplied, flag) == 0) words.emplace(flag);
  }
  const Recipe defaults(recipe.mode);
  const auto add = [&](bool holds, std::string_view key) {
    if (holds && traits.Value(key)) words.insert(fmt::format("{}={}", key, *traits.Value(key)));
  };
  add(!recipe.invalid.empty(), "invalid");
  add(recipe.activation != defaults.activation, "act");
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
