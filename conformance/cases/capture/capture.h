// One run of a whole model in the pinned LiteRT.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/formats/model_file.h"

namespace lockstep {

// What reached one operator, the last time that it ran.
struct Arrival {
  int index;  // into ModelFile::operators()
  int64_t runs;
  std::map<int, Array> inputs;  // by position, but for constants. A state is as it was before.
};

struct Capture {
  std::vector<Arrival> arrivals;  // in the order of their running
  std::vector<std::string> notes;
};

// `inputs` are .npy or .npz files. Throws an InputError if they do not fit, or if LiteRT cannot run
// the model.
Capture RunWholeModel(const ModelFile& file, const std::vector<std::string>& inputs,
                      const std::string& share, double seconds);

}  // namespace lockstep
