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
  std::string recipe;         // that the graph came from, unless it is a user's
  FileStyle file_style = FileStyle::kUsual;
};

}  // namespace lockstep
