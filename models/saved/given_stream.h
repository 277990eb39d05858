// What --model-input and --carry give a whole model. Everything here throws InputError.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "models/ops/stream.h"
#include "models/saved/fit.h"

namespace lockstep {

inline constexpr int kMaxFrames = 1 << 16;

// An input or an output of the first subgraph. The last of its names is the author's, if known.
struct GraphSlot : Slot {
  int tensor;
  Shape stored_shape;
};

std::vector<GraphSlot> InputsOfGraph(std::span<const uint8_t> model);
std::vector<GraphSlot> OutputsOfGraph(std::span<const uint8_t> model);

// Positions among the graph's outputs and inputs.
struct Carry {
  size_t output, input;
};

// Each text is OUTPUT=INPUT, by names or by positions.
std::vector<Carry> ParseCarries(std::span<const uint8_t> model,
                                const std::vector<std::string>& texts);

// An array with one more axis than its input is a stream of frames. An input that is carried needs
// no array, and then starts at zero. `notes` gets what the user should know.
Stream GivenStream(std::span<const uint8_t> model, const std::vector<std::string>& files,
                   const std::vector<Carry>& carries, std::vector<std::string>& notes);

// Each value stands for 0.
Array ZerosFor(const GraphSlot& slot);

// Splits an array along its first axis.
std::vector<SharedArray> FramesOf(const Array& stacked);
// The inverse. They have one type and shape.
Array Stacked(const std::vector<SharedArray>& frames);

}  // namespace lockstep
