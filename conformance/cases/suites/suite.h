// The suites: lists of recipes chosen by where kernels go wrong. See docs/cases.md.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/ops/case_source.h"
#include "models/recipe/recipe.h"

namespace lockstep {

inline constexpr int kLatestSuiteVersion = 3;

struct SuiteId {
  bool full = false;  // or the gate
  int version = kLatestSuiteVersion;
  bool full_weight_range = false;  // as in the profile. Version 1 always has weights of -128.
  bool micro_lstm = false;         // likewise
  bool with_graphs = false;        // and the styles of files, for targets that take graphs

  // "gate" or "full", with "@N" or else in the usual version. Throws InputError.
  static SuiteId Parse(std::string_view text, int usual_version = kLatestSuiteVersion);
  // "gate@1"
  std::string Text() const;
};

// Distinct recipes, the varied ones first. Another seed keeps their shapes and changes their
// values.
std::vector<CaseSource> SuiteCases(SuiteId suite, uint64_t seed = 0);
std::vector<Recipe> SuiteRecipes(SuiteId suite, uint64_t seed = 0);

CaseSource RecipeSource(const Recipe& recipe);

}  // namespace lockstep
