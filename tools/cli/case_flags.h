// The flags that choose cases.
#pragma once

#include <string>
#include <vector>

#include "models/ops/case_source.h"
#include "tools/cli/command.h"

namespace lockstep {

struct CaseFlags {
  std::vector<std::string> paths, cases, inputs;
  std::string suite;
  std::string filter;
  uint64_t seed = 0;

  // MODEL, --case, --input, --suite, --filter and --seed, before `own`.
  std::vector<Flag> With(const std::vector<Flag>& own);

  // With its version; the gate unless something else was asked for, and then empty.
  std::string SuiteName() const;
  // Distinct, and not yet filtered. Throws InputError.
  std::vector<CaseSource> Sources() const;
};

}  // namespace lockstep
