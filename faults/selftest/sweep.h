// Runs a list of cases past many planted kernels at once.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "conformance/judge/judge.h"
#include "faults/fault.h"
#include "models/ops/case_source.h"
#include "models/recipe/recipe.h"

namespace lockstep::faults {

// A fault, and the modes in which to look for it.
struct Planting {
  const Fault* fault;
  ModeSet modes;
};

struct Alarm {
  int64_t position;  // in the list, from 1
  std::string recipe;
  FailureKind kind;
  std::string message;
};

struct Detection {
  std::optional<Alarm> first;
  int64_t alarms = 0;  // for a conforming kernel; the search for a bug ends at its first
};

struct SweepOptions {
  // The failure, if the outcome is one. By default, what `check` decides.
  std::function<std::optional<Failure>(const Case&, const Expectation&, const Outcome&)> judge;
  std::string share;  // for the workers of faults that may crash
  int jobs = 1;
  bool hidden_state = false;
  const Hardware* hardware = kHardware;
  Profile profile;  // which that hardware is right under

  Planted With(const Fault& fault) const { return {{&fault}, hidden_state, hardware}; }

  // Called after each case, by one thread at a time.
  std::function<void(int64_t done, int64_t total)> progress;
};

// The cases must come from recipes. A result for each planting, whatever the number of jobs. A case
// on which the kernels fail with nothing planted catches no bug.
std::vector<Detection> Sweep(const std::vector<CaseSource>& sources,
                             const std::vector<Planting>& plantings, const SweepOptions& options);

}  // namespace lockstep::faults
