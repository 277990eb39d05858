// What `bench` times.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/ops/case_source.h"

namespace lockstep::bench {

struct Workload {
  std::string name;    // "lstm/float/keyword"
  std::string family;  // "lstm/float"; its workloads share a geometric mean. Empty for none.
  CaseSource source;
  std::optional<CaseSource> plain;  // for a variant, the case that it is compared with
};

std::vector<Workload> StandardWorkloads();

// Options, and ten times the steps or the batch, each after its plain workload.
std::vector<Workload> VariantWorkloads();

// One for each operator of ours in a model file. Throws InputError.
std::vector<Workload> ModelWorkloads(const std::string& path);

}  // namespace lockstep::bench
