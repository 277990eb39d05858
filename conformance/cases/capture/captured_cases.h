// A case for each operator of a model, on what really reaches it when the model gets the user's
// inputs. They are named PATH#SUBGRAPH.POSITION:model-input=A.npy:model-input=B.npy.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/formats/coverage.h"
#include "models/ops/case_source.h"

namespace lockstep {

struct CapturedModel {
  std::vector<CaseSource> sources;  // in the order of their running
  ModelCoverage coverage;
};

// Runs each model once for each list of inputs. Its functions throw InputError.
class Captures {
 public:
  static constexpr double kUsualSeconds = 120;  // for one run

  explicit Captures(std::string share, double seconds = kUsualSeconds)
      : share_(std::move(share)), seconds_(seconds) {}

  const CapturedModel& Of(const std::string& path, const std::vector<std::string>& inputs);

  static bool IsCaseName(const std::string& name);
  CaseSource Named(const std::string& name);

 private:
  std::string share_;
  double seconds_;
  std::map<std::string, CapturedModel> known_;
};

}  // namespace lockstep
