// A case: a one-operator model and the calls to make on it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/array.h"
#include "models/ops/model.h"

namespace lockstep {

// New values for a fed tensor or a state. Another shape resizes a fed tensor.
struct Write {
  int tensor;
  Array value;

  bool operator==(const Write&) const = default;
};

// In this order: reset if asked, write, invoke. The first call writes every fed tensor.
struct Call {
  bool reset = false;
  std::vector<Write> writes;

  bool operator==(const Call&) const = default;
};

struct CallResult {
  std::vector<Array> outputs;
  // As Model::StateTensors(), after the call. Empty where the target cannot show it.
  std::vector<std::optional<Array>> states;

  bool operator==(const CallResult&) const = default;
};

// Where a worker puts each buffer, relative to the unmapped pages around it.
enum class Placement : uint8_t { kEnd, kStart, kOdd };
inline constexpr std::string_view kPlacementNames[] = {"end", "start", "odd"};

// What a worker does to a port besides making the case's calls. All but the first put garbage on
// the stack, check registers and the floating-point mode around each call, and vary the second
// pass.
enum class Host : uint8_t {
  kPlain,
  kStrict,  // the operands are aligned unlike each other
  kTwin,    // it also runs an operator of the same shapes and options, with other values and scales
  kDecoy,   // the same, with other shapes and options too
  kArena,   // the tensors lie end to end, never move, and share their data where it is equal
  kMoving,  // as kStrict, and the state and the scratch memory move before each call
};
inline constexpr std::string_view kHostNames[] = {"plain", "strict", "twin",
                                                  "decoy", "arena",  "moving"};
constexpr bool HasDecoy(Host host) { return host == Host::kTwin || host == Host::kDecoy; }
constexpr bool SkewsOperands(Host host) { return host == Host::kStrict || host == Host::kMoving; }

// The label of an operator that a model has as part of a lowered recurrent layer.
inline constexpr std::string_view kLoweredTrait = "lowered";

// The trait of a case that has more than one operator.
inline constexpr std::string_view kGraphTrait = "graph";

struct Case {
  std::string name;  // what `--case` takes to replay it
  Model model;
  std::vector<Call> calls;
  // The position of the binary operator's input whose buffer the output replaces. Every call writes
  // that input.
  int in_place = kAbsent;
  Placement placement = Placement::kEnd;
  Host host = Host::kPlain;
  int32_t host_seed = 0;    // for the garbage and the alignments
  int32_t vector_bits = 0;  // of the scalable vectors with which a saved case has failed
  // Version 1 of the suites never changes, so neither do the rules that its cases are judged by.
  bool of_version_1 = false;
  // A saturation or a zero row is the point, so an output that is constant still proves something.
  bool constant_on_purpose = false;
  // Traits that the tensors do not show, such as "values=ties" and "invalid=rank-2-input".
  std::vector<std::string> labels;

  bool operator==(const Case&) const = default;
};

}  // namespace lockstep
