// What a command line names to be written, which is looked after before the command runs.
#pragma once

#include <string>
#include <vector>

#include "tools/cli/ownership.h"

namespace lockstep {

struct Outputs {
  // But for those that the run reads too, as its baseline. `words` are all of its arguments, and
  // what else it reads.
  void SetEarlierReportsAside(const std::vector<std::string>& words) const;
  // Throws InputError.
  void RequireWritable() const;

  std::vector<std::pair<std::string, Product>> files;
  std::string folder;  // that the command makes, if any
};

}  // namespace lockstep
