// One run of a whole model on a target, and the host's half of the protocol for it.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "conformance/targets/protocol/ending.h"
#include "models/ops/stream.h"

namespace lockstep {

struct GraphJob {
  // `files:` finds its folder by these two.
  std::string case_name, run;
  std::span<const uint8_t> file;  // the caller keeps it
  Stream stream;
  std::vector<int> outputs;  // to read after each frame
  double work = 0;           // for the time limit, as in Effort
};

// For a target that is a delegate, and may leave operators to its host.
struct Delegation {
  std::string name;
  std::set<int> tensors;  // of the first subgraph: those that it computes
};

struct GraphOutcome {
  bool completed() const { return ending == Ending::kCompleted; }

  Ending ending = Ending::kCompleted;
  std::string message;
  std::vector<std::vector<SharedArray>> frames;  // as the job's outputs; all, or none
  std::optional<Delegation> delegation;
  bool was_tried = true;  // false if the reference could not be installed or started
};

Bytes GraphRequest(const GraphJob& job, bool renew);
// Safe on any bytes. Throws InputError if they do not answer the request.
GraphOutcome ParseGraphResponse(const GraphJob& job, std::span<const uint8_t> message);

}  // namespace lockstep
