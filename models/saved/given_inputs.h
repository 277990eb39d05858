// The files of --input and --model-input, and which of their arrays is for which tensor.
#pragma once

#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "models/saved/fit.h"
#include "models/saved/saved_arrays.h"

namespace lockstep {

// Everything here throws InputError.
class GivenInputs {
 public:
  explicit GivenInputs(const std::vector<std::string>& paths);

  // A value for each slot. `notes` gets what the user should know. Any thread may call this.
  std::vector<Array> For(const std::vector<Slot>& slots, std::vector<std::string>& notes) const;

 private:
  std::vector<const SavedArray*> Match(const std::vector<Slot>& slots) const;

  std::vector<SavedArray> arrays_;
  size_t files_;
  mutable std::mutex mutex_;
  mutable std::map<const SavedArray*, Array> read_;
};

// Those of a model's first subgraph.
std::vector<Slot> InputsOfGraph(std::span<const uint8_t> model);

}  // namespace lockstep
