// A set of cases, by their traits: "lstm int8 peephole o!=c; add int8|uint8 !broadcast rank<=4".
// See docs/cases.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/random.h"
#include "conformance/cases/select/traits.h"

namespace lockstep {

class Selection {
 public:
  // Every case.
  Selection() = default;
  // Throws an InputError for a word that is not in the vocabulary.
  explicit Selection(std::string_view text);

  static bool IsValid(std::string_view text);

  // With `naming`, only the alternatives that name that word count.
  bool Matches(const Traits& traits, std::string_view naming = "") const;
  // Whether a case of this operator can be among its cases, as far as the operators' names tell.
  bool Admits(std::string_view op) const;
  // Whether the word stands in it, with or without a value, and not negated.
  bool Names(std::string_view word) const;

  // The recipe with the sizes and options that one alternative asks for, as far as its own words
  // can give them. Chance would seldom meet `c=96 b=3`.
  Recipe Aimed(Recipe recipe, Random& random) const;

  // Whether it speaks of weights of -128, which most suites leave out.
  bool NamesMinus128() const {
    return text_.find("minus128") != text_.npos || text_.find("weight/min") != text_.npos;
  }
  const std::string& text() const { return text_; }

 private:
  struct Test {
    bool negated = false;
    std::string key;           // the whole word, unless it compares numbers
    int64_t modulus = 0;       // as in c%8
    std::string comparison;    // such as "<="; empty for a word
    std::string other_key;     // as in o=c
    int64_t number = 0;        // added to the other key's value, as in o>c+16
    bool means_fused = false;  // `lstm` or `rnn`, with no word of graphs beside it

    static Test Parse(std::string_view text);
    bool Holds(const Traits& traits) const;
    void Impose(const Traits& traits, Random& random, Recipe& recipe) const;
  };
  using AnyOf = std::vector<Test>;
  using AllOf = std::vector<AnyOf>;

  static bool Names(const AllOf& alternative, std::string_view word);
  // A word such as `form=loop` implies `graph`.
  static void SettleGraphWords(AllOf& alternative);

  std::string text_;
  std::vector<AllOf> alternatives_;
};

// Adds a condition to each alternative of a scope.
std::string Narrowed(std::string_view scope, std::string_view condition);

}  // namespace lockstep
