// Puts failures in groups, by what the failing cases share and the passing ones lack.
#pragma once

#include <span>
#include <vector>

#include "conformance/report/vocabulary.h"
#include "models/recipe/recipe.h"

namespace lockstep {

class Grouper {
 public:
  // The report's cases and baseline must not change while it is in use.
  explicit Grouper(const Report& report) : report_(report) {}

  // Each failure that is neither waived nor known, in one group. A group's cases go from the
  // smallest up, and the first is its example.
  std::vector<FailureGroup> GroupAll();
  std::vector<FailureGroup> Group(size_t target, std::span<const size_t> cases);

  // Heads the group anew, with only words that its shrunk recipe has too.
  void Reword(FailureGroup& group, const Recipe& recipe);

 private:
  const std::vector<Word>& words();
  CaseSet SetOf(std::span<const size_t> cases) const;
  const CaseSet& Graphs() { return words()[0].cases; }
  // Graphs and single operators are held only against their like.
  CaseSet Passing(size_t target, bool invalid_too, bool graphs) const;
  FailureGroup Headed(size_t target, const CaseSet& covered, Rule rule);

  const Report& report_;
  std::vector<Word> words_;
};

inline bool MayShareCode(const FailureGroup& one, const FailureGroup& other) {
  return one.path == other.path || one.path.empty() || other.path.empty();
}
// Whether they replay as one case, or behave like one planted fault.
bool ShowOneCause(const FailureGroup& one, const FailureGroup& other);
// Adds the other's cases. The heading then needs rewording.
void Absorb(FailureGroup& group, const FailureGroup& other);

inline std::vector<FailureGroup> GroupFailures(const Report& report) {
  return Grouper(report).GroupAll();
}

}  // namespace lockstep
