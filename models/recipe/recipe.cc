// Parsing, printing and checking recipes.
#include "models/recipe/recipe.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/words.h"
#include "models/ops/size_limits.h"
#include "models/recipe/rules.h"
#include "models/recipe/word_table.h"

namespace lockstep {
namespace {

bool IsMisfit(const RecipeWord& word, const Recipe& recipe) {
  return word.spelled && !word.IsDefault(recipe) && !word.Fits(recipe);
}

// Two words are called b, so the one that suits the operator comes first.
const RecipeWord& FindWord(std::string_view name, Op op) {
  const RecipeWord* found = nullptr;
  for (const RecipeWord& word : RecipeWords()) {
    if (word.spelled && word.name == name && (!found || word.IsOf(op))) found = &word;
  }
  if (found) return *found;
  std::set<std::string_view> names;
  for (const RecipeWord& word : RecipeWords()) {
    if (word.spelled) names.insert(word.name);
  }
  throw InputError(fmt::format("unknown word; the words are {}", Join(names, ", ")));
}

Mode ReadMode(std::span<const std::string_view> words) {
  const auto op = static_cast<Op>(Choose(words.empty() ? "" : words[0], OpNames()));
  std::vector<std::string_view> names;
  for (const ModeInfo& info : kModes) {
    if (info.op != op) continue;
    if (words.size() > 1 && info.name == words[1]) return info.mode;
    names.push_back(info.name);
  }
  throw InputError(fmt::format("after '{}' comes a mode, one of {}", words[0], Join(names, ", ")));
}

Recipe ReadWords(std::span<const std::string_view> words) {
  Recipe recipe(ReadMode(words));
  std::set<std::string_view> seen;
  for (const std::string_view text : words.subspan(2)) {
    const std::string_view name = text.substr(0, text.find('='));
    try {
      if (!seen.insert(name).second) throw InputError("it is given twice");
      FindWord(name, OpOf(recipe.mode))
          .read(text.substr(std::min(name.size() + 1, text.size())), recipe);
      if (name == "o" && recipe.outputs == 0) throw InputError("it must be at least 1");
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", text, error.what()));
    }
  }
  const bool add = OpOf(recipe.mode) == Op::kAdd;
  if (add && !seen.contains("a")) throw InputError("ADD needs a shape, such as a=2x3");
  if (add && !seen.contains("b") && !recipe.same) recipe.b = recipe.a;
  if (const std::string problem = RecipeProblem(recipe); !problem.empty()) {
    throw InputError(problem);
  }
  return recipe;
}

}  // namespace

Recipe ParseRecipe(std::string_view text) {
  if (text.size() > kMaxRecipeLength) {
    throw InputError(fmt::format("a recipe of {} characters is past the limit of {}", text.size(),
                                 kMaxRecipeLength));
  }
  const std::string folded = Folded(text);
  const std::vector<std::string_view> words = Split(folded, kWhitespace);
  try {
    return ReadWords(words);
  } catch (const InputError& error) {
    throw InputError(fmt::format("recipe '{}': {}", Join(words, " "), error.what()));
  }
}

std::string RecipeText(const Recipe& recipe) {
  std::string text = ModeName(recipe.mode);
  for (const RecipeWord& word : RecipeWords()) {
    const bool always = word.kind == WordKind::kSize || word.name == "seed";
    if (always ? word.Fits(recipe) : word.spelled && !word.IsDefault(recipe)) {
      text += ' ' + word.Text(recipe);
    }
  }
  return text;
}

bool LooksLikeRecipe(std::string_view text) {
  const std::string folded = Folded(text);
  const std::vector<std::string_view> words = Split(folded, kWhitespace);
  return !words.empty() && std::ranges::count(OpNames(), words[0]) > 0;
}

std::string RecipeProblem(const Recipe& recipe) {
  if (std::string problem = SizeProblem(recipe); !problem.empty()) return problem;

  for (const RecipeWord& word : RecipeWords()) {
    if (IsMisfit(word, recipe)) {
      return fmt::format("{} needs {}", word.Text(recipe), word.condition.text);
    }
  }
  return "";
}

Recipe WithoutMisfits(Recipe recipe) {
  for (const RecipeWord& word : RecipeWords()) {
    if (word.name == "calls") {
      for (CallKind& call : recipe.calls) call = Fits(call, recipe) ? call : CallKind::kRun;
    }
    if (IsMisfit(word, recipe)) word.Reset(recipe);
  }
  return recipe;
}

}  // namespace lockstep
