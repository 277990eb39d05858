// A case that is a whole model.
#pragma once

#include <memory>
#include <string>

#include "models/formats/model_file.h"
#include "models/ops/stream.h"

namespace lockstep {

struct GraphCase {
  std::string name;  // what `--case` takes to replay it
  std::shared_ptr<const ModelFile> file;
  Stream stream;              // a feed for each input
  bool is_generated = false;  // the stream is
};

}  // namespace lockstep
