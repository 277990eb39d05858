// What a case is, in words. Filters, scopes, waivers and failure groups all speak of these.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/ops/case.h"
#include "models/recipe/recipe.h"

namespace lockstep {

// A set of words such as "lstm", "peephole", "act=tanh", "c=9" and "cell-clip/above".
class Traits {
 public:
  Traits() = default;
  // The words, separated by single spaces.
  explicit Traits(std::string_view text) { Add(text); }

  void Add(std::string_view word);
  void Add(std::string_view key, int64_t number);
  bool Has(std::string_view word) const { return After(word, ' ').has_value(); }
  // What follows "key=".
  std::optional<std::string_view> Value(std::string_view key) const { return After(key, '='); }
  std::optional<int64_t> Number(std::string_view key) const;

  std::string_view text() const { return std::string_view(text_).substr(1, text_.size() - 2); }
  std::vector<std::string_view> Words() const;

  // With those that an invalid recipe would have without its defect.
  Traits WithIntended() const;

  // Until the case is made and solved, a selection gives it the benefit of the doubt about what is
  // not known yet.
  bool Knows(std::string_view key) const { return !is_unknown || !is_unknown(key); }
  bool (*is_unknown)(std::string_view key) = nullptr;

 private:
  std::optional<std::string_view> After(std::string_view word, char next) const;

  // Grouping asks every case about hundreds of words, which is too slow by searching the text.
  struct Entry {
    uint32_t signature, start;
  };

  std::string text_ = " ";  // one string keeps a report of many cases small
  std::vector<Entry> entries_;
};

// Situations are the only words with a slash.
inline bool IsSituation(std::string_view word) { return word.find('/') != word.npos; }

// All but the situations, which come from computing the expected result.
Traits TraitsOf(const Case& test);
// Those that it tells without being expanded.
Traits TraitsOf(const Recipe& recipe);
// All but the situations again, of a graph or an operator.
Traits WholeTraitsOf(const Recipe& recipe);

// As ModeNumber, if they are those of a graph's recipe.
std::optional<int> GraphModeIn(const Traits& traits);

// The vocabulary, apart from the names of operators, modes, patterns and situations.
const std::vector<std::string_view>& FlagTraits();
inline constexpr std::string_view kNumberTraits[] = {"b",
                                                     "t",
                                                     "i",
                                                     "c",
                                                     "o",
                                                     "aux_i",
                                                     "rank",
                                                     "elements",
                                                     "bytes",
                                                     "calls",
                                                     "shift",
                                                     "cell_scale",
                                                     "const_rank",
                                                     "const_rows",
                                                     "const_block",
                                                     "fed_rank",
                                                     "x_rank",
                                                     "footprint",
                                                     "cell_clip_codes",
                                                     "proj_clip_codes"};

}  // namespace lockstep
