// An implementation under test, and what comes back from it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "conformance/targets/protocol/capabilities.h"
#include "conformance/targets/protocol/code_trace.h"
#include "conformance/targets/protocol/cost.h"
#include "conformance/targets/protocol/graph_job.h"
#include "models/ops/case.h"
#include "models/ops/infer.h"

namespace lockstep {

struct TargetInfo {
  std::string name;                  // as given to --target, but with no value of a NAME=value
  std::string as_typed;              // with those values, if it has any; never for a file
  std::optional<std::string> scope;  // a selection; without one, the target may decline anything
  std::string profile = "litert";    // its default
  std::string waivers;               // the path of those shipped with it, if any
  bool emulated = false;
  // For reports: name, chip, compiler, flags, version, cpu, sha256, as far as they are known.
  Identity identity;

  Capabilities capabilities() const { return Capabilities::In(identity); }
  const std::string& typed_name() const { return as_typed.empty() ? name : as_typed; }
};

// Starts the name of a target whose results were made elsewhere.
inline constexpr std::string_view kFilesPrefix = "files:";

// Starts the name of a target that is a shell command.
inline constexpr std::string_view kExecPrefix = "exec:";

// How the message of Ending::kTooLarge starts.
inline constexpr char kTooLarge[] = "too large for the arena";
// How a worker's refusal starts if it comes from Lockstep's own validation.
inline constexpr char kInvalidModel[] = "invalid model: ";

// Why a whole model is declined by a port.
inline constexpr char kNoGraphs[] = "it takes one operator at a time";

// What holds for all of a target's cases, by key. A worker ignores the keys that it does not know.
using Settings = std::map<std::string, std::string>;
// "true" or "false": whose multipliers a port gets for an int8 LSTM.
inline constexpr char kMicroLstmSetting[] = "micro_lstm";

struct Outcome {
  Ending ending = Ending::kCompleted;
  std::string message;               // why, for any other ending; may hold the target's own text
  std::vector<CallResult> calls;     // those that finished
  std::vector<Inferred> inferred;    // by output, from an importer that exposes its inference
  std::vector<std::string> skipped;  // checks that the target could not serve, such as "read h"
  std::vector<std::string> paths;    // the distinct labels of the code paths taken
  // The second pass, if it gave other bits and may: a kernel's roundings and its signs of zero can
  // follow the alignment of its tensors, which some hosts change.
  std::vector<CallResult> second_calls;
  std::optional<Cost> cost;
  std::shared_ptr<const CodeTrace> trace;
  // Of scalable vectors: their length in this run, and the runs at other lengths that differ.
  int vector_bits = 0;
  std::vector<Outcome> at_other_lengths;
};

// A case as its worker gets it, for a run by hand.
struct Rehearsal {
  std::vector<std::string> arguments, environment;
  Bytes input;
};

// One thread uses a target at a time; open one per job.
class Target {
 public:
  virtual ~Target() = default;

  virtual const TargetInfo& info() const = 0;
  // Makes the case's calls, twice. The model may be invalid on purpose. A crash or a hang is an
  // outcome; a worker that will not start or talks nonsense throws InputError.
  virtual Outcome Run(const Case& test) = 0;
  // Runs the frames once, and likewise.
  virtual GraphOutcome RunGraph(const GraphJob& /*job*/) { return {Ending::kDeclined, kNoGraphs}; }
  // Those of the libraries that these blocks lie in.
  virtual std::vector<Function> Functions(const std::vector<CodePlace>& /*blocks*/) { return {}; }
  // Nothing unless the worker is a program of this machine.
  virtual std::optional<Rehearsal> Rehearse(const Case& /*test*/) { return std::nullopt; }
  // Makes the next Run use a fresh worker.
  virtual void Restart() = 0;

  Settings settings;
};

}  // namespace lockstep
