// The flags that choose cases.
#pragma once

#include <string>
#include <vector>

#include "conformance/cases/capture/captured_cases.h"
#include "conformance/cases/suites/suite.h"
#include "conformance/judge/target_record.h"
#include "models/formats/coverage.h"
#include "models/ops/case_source.h"
#include "tools/cli/command.h"

namespace lockstep {

// What the targets decide about the cases.
struct CaseTerms {
  static CaseTerms For(std::span<const TargetRecord> targets, const Selection& filter);

  bool full_weight_range = false, micro_lstm = false;      // as in a Profile
  bool some_take_graphs = false, all_take_graphs = false;  // of the targets
  bool all_micro_lstm = false;
};

struct CaseFlags {
  std::vector<std::string> paths, cases, inputs, model_inputs, carries;
  std::string suite;
  std::string filter;
  uint64_t seed = 0;
  int suite_version = kLatestSuiteVersion;  // unless --suite names one

  // MODEL, --case, --input, --model-input, --carry, --suite, --filter and --seed, before `own`.
  std::vector<Flag> With(const std::vector<Flag>& own);

  // With its version; the gate unless something else was asked for, and then empty.
  std::string SuiteName() const;
  // The models and folders that are asked for whole, and what is left out of the models.
  std::vector<std::string> WholePaths() const;
  bool NamesAnExport() const;
  std::vector<ModelCoverage> Models(const std::vector<CaseSource>& sources,
                                    Captures& captures) const;
  // Throws the InputError of a mistyped name, which should not wait for the targets to start.
  void RequireNamesExist() const;
  // Distinct, and not yet filtered. Throws InputError.
  std::vector<CaseSource> Sources(Captures& captures, CaseTerms terms = {}) const;

  ModelFeed feed() const { return {model_inputs, carries, seed}; }
};

}  // namespace lockstep
