// Parsing, printing and checking recipes.
#include "models/recipe/recipe.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/words.h"
#include "models/ops/size_limits.h"
#include "models/recipe/graph_modes.h"
#include "models/recipe/kind.h"
#include "models/recipe/rules.h"

namespace lockstep {
namespace {

bool IsMisfit(const RecipeWord& word, const Recipe& recipe) {
  return word.spelled && !word.IsDefault(recipe) && !word.Fits(recipe);
}

// A canonical text has its words in the table's order, so the search starts after the last.
const RecipeWord& FindWord(std::string_view text, const RecipeKind& own, size_t& next) {
  const std::span<const RecipeWord> words = own.words;
  const std::string_view name = text.substr(0, text.find('='));
  for (size_t tried = 0; tried < words.size(); ++tried) {
    const RecipeWord& word = words[next++ % words.size()];
    if (word.name == name && word.spelled) return word;
  }
  std::set<std::string_view> names;
  for (const RecipeKind* kind : kRecipeKinds) {
    for (const RecipeWord& word : kind->words) {
      if (!word.spelled) continue;
      if (word.name == name) {
        throw InputError(fmt::format(
            "{} needs {}", text,
            &own == &kGraphRecipes ? "a single operator, without form=" : word.condition.text));
      }
      names.insert(word.name);
    }
  }
  throw InputError(fmt::format("{}: unknown word; the words are {}", text, Join(names, ", ")));
}

// What a recipe starts with.
std::string_view FirstWord(const Recipe& recipe) {
  if (!IsGraph(recipe)) return OperatorOf(recipe.mode).name;
  return recipe.graph.cell == GraphCell::kMotif ? kGraphTrait : CellName(recipe);
}

std::vector<std::string_view> FirstWords() {
  std::vector<std::string_view> names = OpNames();
  names.insert(names.end(), {kCellNames[static_cast<int>(GraphCell::kGru)], kGraphTrait});
  return names;
}

// A form makes a graph of `lstm` and `rnn`.
Recipe ReadMode(std::span<const std::string_view> words) {
  const bool is_operator = Choose(words.empty() ? "" : words[0], FirstWords()) < kOpCount;
  const bool has_form =
      std::ranges::any_of(words, [](std::string_view word) { return word.starts_with("form="); });
  const bool is_graph = !is_operator || (has_form && std::ranges::count(kCellNames, words[0]) > 0);
  static const auto all = [] {
    std::vector<Recipe> recipes;
    for (int mode = 0; mode < kAllModeCount; ++mode) recipes.push_back(RecipeOfMode(mode));
    return recipes;
  }();
  std::vector<std::string_view> names;
  for (const Recipe& recipe : all) {
    if (IsGraph(recipe) != is_graph || FirstWord(recipe) != words[0]) continue;
    if (words.size() > 1 && words[1] == Info(recipe.mode).name) return recipe;
    names.push_back(Info(recipe.mode).name);
  }
  throw InputError(fmt::format("after '{}' comes a mode, one of {}", words[0], Join(names, ", ")));
}

Recipe ReadWords(std::span<const std::string_view> words) {
  Recipe recipe = ReadMode(words);
  const RecipeKind& kind = KindOf(recipe);
  std::vector<std::string_view> given;
  given.reserve(words.size());
  for (size_t next = 0; const std::string_view text : words.subspan(2)) {
    const RecipeWord& word = FindWord(text, kind, next);
    try {
      if (std::ranges::count(given, word.name) > 0) throw InputError("it is given twice");
      given.push_back(word.name);
      word.read(text.substr(std::min(word.name.size() + 1, text.size())), recipe);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", text, error.what()));
    }
  }
  kind.complete(recipe, given);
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
  std::string text = fmt::format("{} {}", FirstWord(recipe), Info(recipe.mode).name);
  for (const RecipeWord& word : KindOf(recipe).words) {
    const bool always = word.kind == WordKind::kSize || word.name == "form" || word.name == "seed";
    if (always ? word.Fits(recipe) : word.spelled && !word.IsDefault(recipe)) {
      text += ' ' + word.Text(recipe);
    }
  }
  return text;
}

bool LooksLikeRecipe(std::string_view text) {
  const std::string folded = Folded(text);
  const std::vector<std::string_view> words = Split(folded, kWhitespace);
  return !words.empty() && std::ranges::count(FirstWords(), words[0]) > 0;
}

std::string RecipeProblem(const Recipe& recipe) {
  if (std::string problem = SizeProblem(recipe); !problem.empty()) return problem;

  for (const RecipeWord& word : KindOf(recipe).words) {
    if (IsMisfit(word, recipe)) {
      return fmt::format("{} needs {}", word.Text(recipe), word.condition.text);
    }
  }
  return "";
}

Recipe WithoutMisfits(Recipe recipe) {
  for (const RecipeWord& word : KindOf(recipe).words) {
    if (word.name == "calls") {
      for (CallKind& call : recipe.calls) call = Fits(call, recipe) ? call : CallKind::kRun;
    }
    if (IsMisfit(word, recipe)) word.Reset(recipe);
  }
  return recipe;
}

}  // namespace lockstep
