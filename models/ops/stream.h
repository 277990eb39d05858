// What a whole model is given: one invocation for each frame, on one loaded model.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "models/ops/model.h"

namespace lockstep {

using SharedArray = std::shared_ptr<const Array>;

inline SharedArray Shared(Array array) { return std::make_shared<const Array>(std::move(array)); }

// For one input of the graph.
struct Feed {
  const SharedArray& At(size_t frame) const { return values[std::min(frame, values.size() - 1)]; }

  int tensor;
  std::vector<SharedArray> values;  // for each frame, or one for all; they have one shape
  // An input or an output of the graph. After the first frame, this input gets the value that that
  // had in the frame before.
  int carried_from = kAbsent;
};

struct Stream {
  int frames = 1;
  std::vector<Feed> feeds;
};

// Only the frames from `first` to before `end`.
inline Stream Window(Stream stream, int first, int end) {
  for (Feed& feed : stream.feeds) {
    if (feed.values.size() > 1)
      feed.values = {feed.values.begin() + first, feed.values.begin() + end};
  }
  stream.frames = end - first;
  return stream;
}

}  // namespace lockstep
