// The one loop over a list of cases.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "conformance/cases/select/shard.h"
#include "models/ops/case_source.h"

namespace lockstep {

struct CaseLoop {
  int jobs = 1;
  // Called after each case, by one thread at a time.
  std::function<void(int64_t done, int64_t total)> progress;
  Shard shard;
  int64_t first = 0;           // the position to start from, if there are no shards
  int64_t batch = 1;           // neighbours that one job takes in a row
  std::function<bool()> stop;  // once it holds, the loop is cut short
};

// Calls `work` for the shard's positions in rising order, until a call returns false. Returns what
// cut the loop short, such as an InputError from `work`, or else nothing.
[[nodiscard]] std::string ForEachCase(const std::vector<CaseSource>& sources, const CaseLoop& loop,
                                      const std::function<bool(int job, int64_t position)>& work);

// Why a run was cut short, for its report.
inline std::string CauseAt(const std::string& case_name, const std::exception& error) {
  return std::string(error.what()) + "\n(the case in hand: " + case_name + ")";
}

}  // namespace lockstep
