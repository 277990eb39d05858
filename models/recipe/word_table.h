// The words of a recipe. One row gives an option its spelling, its trait, its place in random
// recipes and in shrinking, and its cases in the latest suite.
#pragma once

#include <span>

#include "models/recipe/chooser.h"
#include "models/recipe/recipe.h"

namespace lockstep {

enum class WordKind : uint8_t {
  kSize,
  // The flags. A case has such a word as a trait unless the value is the default.
  kStructure,  // of the operator, as converters write it
  kOddity,     // likewise, but no converter would
  kUse,        // how the runtime is given the operands
  kSetting,    // a case has "name=value" as a trait
  kValues,     // what the case is run on
  kOther,
};

struct WordCondition {
  bool (*of)(const OperatorRow&);         // null if each operator of the kind has the word
  const char* text;                       // completes "NAME needs ..."
  bool (*also)(const Recipe&) = nullptr;  // looks only at the words before this one
};

struct RecipeWord {
  bool IsFlag() const { return kind >= WordKind::kStructure && kind <= WordKind::kUse; }
  bool IsOf(Op op) const { return !condition.of || condition.of(RowOf(op)); }
  bool Fits(const Recipe& recipe) const {
    return IsOf(OpOf(recipe.mode)) && (!condition.also || condition.also(recipe));
  }
  bool IsDefault(const Recipe& recipe) const;
  void Reset(Recipe& recipe) const { copy(Recipe(recipe.mode), recipe); }
  // "cifg" or "cell_clip=0.8"
  std::string Text(const Recipe& recipe) const;

  std::string_view name;
  WordKind kind;
  WordCondition condition;
  void (*draw)(Recipe&, const Chooser&);  // may be null
  void (*take)(const Case&, Recipe&);     // null if a case does not show it; safe on any model
  std::string_view example;               // for a flag with a value: one that turns it on
  bool spelled = true;                    // false if another word implies it

  // These follow from the member of Recipe that holds the value.
  void (*read)(std::string_view text, Recipe&);
  std::string (*value_text)(const Recipe&);
  bool (*equal)(const Recipe&, const Recipe&);
  void (*copy)(const Recipe& from, Recipe& to);
  int (*level)(const Recipe&);  // below kMaxWordLevel; like values share one
};

inline constexpr int kMaxWordLevel = 32;

}  // namespace lockstep
