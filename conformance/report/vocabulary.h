// The words that a heading of failures can have, each with the cases that it selects.
#pragma once

#include <bit>
#include <string>
#include <vector>

#include "conformance/report/report.h"

namespace lockstep {

class CaseSet {
 public:
  explicit CaseSet(size_t size) : words_((size + 63) / 64) {}

  void Insert(size_t index) { words_[index / 64] |= uint64_t{1} << index % 64; }
  bool Has(size_t index) const { return words_[index / 64] >> index % 64 & 1; }
  void Keep(const CaseSet& other, bool inside = true) {
    for (size_t i = 0; i < words_.size(); ++i) {
      words_[i] &= inside ? other.words_[i] : ~other.words_[i];
    }
  }
  int64_t CountIn(const CaseSet& other) const {
    int64_t count = 0;
    for (size_t i = 0; i < words_.size(); ++i) count += std::popcount(words_[i] & other.words_[i]);
    return count;
  }
  int64_t Count() const { return CountIn(*this); }

 private:
  friend class FewCases;
  std::vector<uint64_t> words_;
};

// A set without its empty stretches, for one that is counted in many others.
class FewCases {
 public:
  explicit FewCases(const CaseSet& set) {
    for (size_t i = 0; i < set.words_.size(); ++i) {
      if (set.words_[i] != 0) words_.emplace_back(i, set.words_[i]);
    }
  }

  int64_t CountIn(const CaseSet& other) const {
    int64_t count = 0;
    for (const auto& [i, bits] : words_) count += std::popcount(bits & other.words_[i]);
    return count;
  }

 private:
  std::vector<std::pair<size_t, uint64_t>> words_;
};

struct Word {
  std::string text;
  double preference;  // an option explains more than a situation that goes with it
  CaseSet cases;
};

inline constexpr size_t kModeWords =
    2 + kOpCount + kModeCount;  // first: graph, gru, operators and modes
std::vector<Word> Vocabulary(const Report& report);

using Rule = std::vector<const Word*>;

inline CaseSet Selected(CaseSet cases, const Rule& rule) {
  for (const Word* word : rule) cases.Keep(word->cases);
  return cases;
}

}  // namespace lockstep
