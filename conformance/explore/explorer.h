// Makes cases of one mode for the code paths that the cases so far have missed, or seldom took.
#pragma once

#include <functional>
#include <optional>

#include "conformance/explore/path_map.h"
#include "conformance/explore/variation.h"

namespace lockstep {

// Whether an Explorer takes such a case.
inline bool IsExplored(const Recipe& recipe) {
  return !IsGraph(recipe) && recipe.invalid.empty() && recipe.file_style == FileStyle::kUsual;
}

struct Proposal {
  Recipe recipe;
  std::optional<PathKey> aim;
  Knobs turned;
};

// What it makes depends only on its seed, and on what it has been told.
class Explorer {
 public:
  // Whether a recipe may be run.
  using Admits = std::function<bool(const Recipe&)>;
  // If the cases were `aimed` by a filter, a path that most of them took may still be a rare one.
  Explorer(Random random, Admits admits, bool aimed = false)
      : random_(random), admits_(std::move(admits)), aimed_(aimed) {}

  // Follows each case that ran, in any order between two calls of the functions below.
  void Note(const Proposal& proposal, std::span<const Verdict> verdicts);

  // Each gives nothing if it has nothing to do, and no case of more work than that.
  // With the sizes of real models, as WithRealSizes numbers them.
  std::optional<Proposal> Probe(int number, int64_t most_work);
  // For the outcomes that comparisons of sizes have never had.
  std::vector<Proposal> NewOutcomes(size_t most, int64_t most_work);
  // A few cases for each of the paths that need them most.
  std::vector<Proposal> Variations(size_t most, int64_t most_work);

  const PathMap& map() const { return map_; }

 private:
  struct Effort {
    int tries = 0, crashes = 0;
    std::unique_ptr<Variation> variation;
  };

  bool IsWanted(const Recipe& recipe, int64_t most_work) const;
  std::optional<double> Need(PathKey key, const Path& path);
  std::optional<Proposal> Vary(PathKey key, int64_t most_work);
  void SolveNeighbours(PathKey outcome, const Example& example, Recipe& recipe);

  Random random_;
  const Admits admits_;
  const bool aimed_;
  PathMap map_;
  std::unordered_map<PathKey, Effort, PathKeyHash> efforts_;
  Variation of_probes_;
};

}  // namespace lockstep
