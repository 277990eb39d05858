// Tries each planted fault as the cause of a failure. See docs/failures.md.
#pragma once

#include <memory>

#include "conformance/run/shrink/suspects.h"
#include "conformance/targets/registry.h"
#include "faults/fault.h"

namespace lockstep::faults {

class PlantedSuspects : public Suspects {
 public:
  // `left_out` is never named.
  PlantedSuspects(const std::string& share, int jobs, std::function<bool()> stop = {},
                  const Fault* left_out = nullptr);

  std::vector<Match> Matching(int job, Replayer& replayer, const Case& test,
                              const Failure& failure) override;
  bool Fails(int job, const Match& match, const TargetRecord& record, SolvedCase& solved) override;

 private:
  Outcome Run(int job, const Fault& fault, const Profile& profile, const Case& test);
  void Narrow(int job, Replayer& replayer, const Case& test, bool numeric,
              std::vector<const Fault*>& faults);

  const TargetOptions options_;
  const Fault* const left_out_;
  // By job. The faults run in a worker, since on a user's case any of them may crash.
  std::vector<std::unique_ptr<Target>> workers_;
};

}  // namespace lockstep::faults
