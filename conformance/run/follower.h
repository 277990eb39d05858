// The stage after the suite, which follows the code paths that the targets tell. See
// docs/targets.md.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <vector>

#include "conformance/explore/explorer.h"
#include "conformance/report/report.h"
#include "conformance/run/target_pool.h"

namespace lockstep {

// Each mode is followed by itself, and by one shard. So shards add the cases that a whole run does.
class Follower {
 public:
  Follower(uint64_t seed, Shard shard, const Selection& filter, TargetPool& pool);

  // Takes a case of the suite, from any thread.
  void Observe(const CaseResults& results);
  // Whether it needs to observe this case of another shard too.
  bool Wants(const std::string& recipe) const;

  // The cases that come next. Their results are to be noted in order before it is asked again.
  std::vector<Proposal> Propose();
  void Note(const Proposal& proposal, const CaseResults& results);

  // Adds the targets' functions, and gives each failure of this stage the one that it singles out.
  void NameFunctions(Report& report);

 private:
  struct FollowedMode {
    FollowedMode(Random random, Explorer::Admits admits, bool aimed)
        : explorer(random, std::move(admits), aimed) {}

    std::mutex mutex;
    Explorer explorer;
    int64_t cost_of_suite = 0, spent = 0, spent_on_probes = 0;
    int probes = 0;
    bool is_traced = false, has_hung = false;
  };

  bool Owns(Mode mode) const { return shard_.Holds(mode); }
  void NoteBlocks(const CaseResults& results);
  void ProposeFor(FollowedMode& mode, std::vector<Proposal>& proposals);

  const Shard shard_;
  const bool is_filtered_;
  TargetPool& pool_;
  std::deque<FollowedMode> modes_;
  std::atomic<bool> was_told_ = false;
  std::mutex mutex_;
  std::vector<std::set<CodePlace>> other_blocks_;  // by target
};

}  // namespace lockstep
