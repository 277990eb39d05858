// Known bugs to hold a failure against. They live in faults/, which this folder cannot see.
#pragma once

#include "conformance/report/report.h"
#include "conformance/run/shrink/replayer.h"

namespace lockstep {

// Every fault runs the whole case, so a larger one would take minutes.
inline constexpr int64_t kMaxSuspectedWork = 30'000'000;

// Only a job's own thread may call it with that job.
class Suspects {
 public:
  virtual ~Suspects() = default;

  // Those that give the target's outputs on a case that it fails in that way.
  virtual std::vector<Match> Matching(int job, Replayer& replayer, const Case& test,
                                      const Failure& failure) = 0;
  // Whether kernels with only that bug fail the case under the record's profile.
  virtual bool Fails(int job, const Match& match, const TargetRecord& record,
                     SolvedCase& solved) = 0;
};

}  // namespace lockstep
