// Chooses the cases of one block, by what its earlier cases have reached.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/random.h"
#include "conformance/cases/select/traits.h"
#include "conformance/explore/explorer.h"
#include "models/recipe/graph_modes.h"

namespace lockstep::fuzz {

// What the targets made of a case. The letters are those of a campaign's file.
enum class Service : char {
  kUnserved = 'u',  // it was filtered out, or every target declined it
  kServed = 's',
  kFatal = 'f',  // it cost a worker, which takes as long as hundreds of cases
};

class Steering {
 public:
  // Even blocks take every mode. Odd ones stay in the first that is served, and so get deeper.
  // They also follow the code paths that the targets tell.
  Steering(uint64_t seed, int64_t block, bool with_graphs = false);

  Recipe Next();
  // Follows each Next. Only a served case needs its traits and verdicts.
  void Note(const Recipe& recipe, Service service, const Traits& traits = {},
            std::span<const Verdict> verdicts = {});

  bool follows_paths() const { return focuses_; }

 private:
  struct Situation {
    int cases = 0;
    size_t example = 0;  // in `served_`
  };

  struct Record {
    bool served = false, failed = false;
  };

  int DrawMode();  // as ModeNumber
  int64_t DrawBudget();
  const Recipe& RareExample();
  void FollowPaths();
  void NotePaths(const Recipe& recipe, std::span<const Verdict> verdicts);
  double Novelty(const Recipe& recipe) const;

  Random random_;
  const bool focuses_, with_graphs_;
  std::array<int, kAllModeCount> served_by_mode_ = {}, missed_by_mode_ = {};
  std::vector<Recipe> served_;
  std::vector<Situation> situations_;
  std::array<std::map<std::string, size_t, std::less<>>, kAllModeCount> situation_indices_;
  PairCounts pairs_{/*bits=*/17};
  std::vector<Record> records_;  // by mode and choice
  std::optional<Explorer> explorer_;
  std::vector<Proposal> queue_;
  Proposal last_;
};

}  // namespace lockstep::fuzz
