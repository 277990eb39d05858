// The files of --input and --model-input, and which of their arrays is for which tensor.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "models/saved/fit.h"
#include "models/saved/saved_arrays.h"

namespace lockstep {

// Everything here throws InputError.
class GivenInputs {
 public:
  explicit GivenInputs(const std::vector<std::string>& paths);

  // A value for each slot that is not optional. `notes` gets what the user should know. Any thread
  // may call this.
  std::vector<std::optional<Array>> For(const std::vector<Slot>& slots,
                                        std::vector<std::string>& notes) const;

 private:
  std::vector<const SavedArray*> Match(const std::vector<Slot>& slots) const;

  std::vector<SavedArray> arrays_;
  size_t files_;
  mutable std::mutex mutex_;
  mutable std::map<const SavedArray*, Array> read_;
};

}  // namespace lockstep
