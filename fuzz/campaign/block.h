// A campaign's cases come in blocks. What a block gives depends only on the seed, its number and
// the targets, so blocks can run in any order and anywhere.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "conformance/judge/uptake.h"
#include "fuzz/campaign/finding.h"

namespace lockstep::fuzz {

inline constexpr int kBlockCases = 250;

struct TargetResults {
  Counts counts;
  std::map<std::string, Uptake> uptakes;  // by the mode's name, if the target has no scope
  // Failures that did not recur in a fresh worker, and one of them.
  int64_t unconfirmed = 0;
  std::string unconfirmed_case, unconfirmed_message;

  void Add(const TargetResults& other);
};

// Sums that are the same in whatever order they are made.
struct Results {
  int64_t cases = 0;
  std::map<std::string, TargetResults> targets;
  std::map<std::string, Words> situations;  // those reached, by the mode's name
  Findings findings;

  void Add(const Results& other);
};

// All that is needed to go on in the middle of a block.
struct BlockProgress {
  std::string services;  // a Service for each case so far
  Results results;
};

struct BlockPlan {
  uint64_t seed = 0;
  int64_t number = 0;
  int cases = kBlockCases;
  Selection filter;
  // After a signal, which may have hit the workers too, the case under way is thrown away.
  std::function<bool()> interrupted;
  std::function<double()> overtime;  // seconds past the time limit; negative before it
  std::function<bool(const Finding&)> is_known;
  // After each case. `found` says that it gave a finding that is not known.
  std::function<void(bool found)> advanced;
  // With each target's verdict. It may throw to end the campaign.
  std::function<void(size_t target, const Verdict&, const Traits&)> judged = [](auto&&...) {};
  // The planted faults that give a target's outputs on a shrunk case.
  std::function<std::vector<Match>(Replayer&, const Shrunk&)> match = [](auto&&...) {
    return std::vector<Match>();
  };
};

// Runs the cases that `progress` lacks. Throws InputError if the filter and scopes leave none, or
// if a case cannot be run to its end.
void RunBlock(const BlockPlan& plan, std::vector<Replayer>& replayers, BlockProgress& progress);

// Throws that InputError, if it is due, and runs nothing.
void RequireCases(const BlockPlan& plan, std::vector<Replayer>& replayers);

}  // namespace lockstep::fuzz
