// A case: a one-operator model and the calls to make on it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/base/array.h"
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

struct Case {
  std::string name;  // what `--case` takes to replay it
  Model model;
  std::vector<Call> calls;
  // The position of the ADD input whose buffer the output replaces. Every call writes that input.
  int in_place = kAbsent;
  Placement placement = Placement::kEnd;
  // A saturation or a zero row is the point, so an output that is constant still proves something.
  bool constant_on_purpose = false;
  // Traits that the tensors do not show, such as "values=ties" and "invalid=rank-2-input".
  std::vector<std::string> labels;

  bool operator==(const Case&) const = default;
};

}  // namespace lockstep
