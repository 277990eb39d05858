// What a whole model is given: one invocation for each frame, on one loaded model.
#pragma once

#include <algorithm>
#include <memory>
#include <set>
#include <utility>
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
  bool Carries(const Feed& feed, int frame) const {
    return feed.carried_from != kAbsent && frame > 0 && !resets.contains(frame);
  }

  int frames = 1;
  std::vector<Feed> feeds;
  std::set<int> resets;  // the frames before which each state gets its first value again
};

// Only the frames from `first` to before `end`.
inline Stream Window(Stream stream, int first, int end) {
  for (Feed& feed : stream.feeds) {
    if (feed.values.size() > 1)
      feed.values = {feed.values.begin() + first, feed.values.begin() + end};
  }
  for (const int frame : std::exchange(stream.resets, {})) {
    if (frame >= first && frame < end) stream.resets.insert(frame - first);
  }
  stream.frames = end - first;
  return stream;
}

}  // namespace lockstep
