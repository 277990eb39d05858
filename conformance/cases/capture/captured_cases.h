// A case for each operator of a model, on what really reaches it when the model gets the user's
// inputs. They are named as the whole model is, with SUBGRAPH.POSITION in the place of "graph".
#pragma once

#include <map>
#include <string>
#include <vector>

#include "conformance/cases/capture/reference_runtime.h"
#include "conformance/cases/model/graph_cases.h"
#include "conformance/graph/runs.h"

namespace lockstep {

struct CapturedModel {
  CaseSource whole;
  std::string trouble;  // why LiteRT gave no values; the rest is then empty but for notes
  std::vector<CaseSource> sources;  // in the order of their running
  ModelCoverage coverage;
};

// Runs each model once for each list of inputs. Its functions throw InputError.
class Captures {
 public:
  // With the longer of `seconds` and the usual time limit.
  explicit Captures(const std::string& share, double seconds = 0,
                    std::function<bool()> stop = nullptr);

  const CapturedModel& Of(const std::string& path, const ModelFeed& feed);

  static bool IsCaseName(const std::string& name);
  CaseSource Named(const std::string& name);

  GraphRunner reference() { return RunnerWith(ReferenceRuntime::Kernels::kReference); }

 private:
  GraphRunner RunnerWith(ReferenceRuntime::Kernels kernels) {
    return std::bind_front(&ReferenceRuntime::Run, &runtime_, kernels);
  }

  ReferenceRuntime runtime_;
  std::map<std::tuple<std::string, std::vector<std::string>, std::vector<std::string>>,
           CapturedModel>
      known_;
};

}  // namespace lockstep
