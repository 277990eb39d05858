// A target with scalable vectors is several workers, since a process keeps one length.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/error.h"
#include "conformance/targets/protocol/target.h"

namespace lockstep {

inline constexpr int kShortestVector = 128;

// Throws InputError.
std::vector<int> ParseVectorLengths(const std::vector<std::string>& texts);

InputError TakesNoVectorBits(const std::string& name);

// Starts the target with vectors of that many bits, or for 0 as it comes.
using OpenAtLength = std::function<std::unique_ptr<Target>(int bits)>;

// With no lengths, one with code for scalable vectors gets the shortest and the longest.
std::unique_ptr<Target> OpenAtVectorLengths(std::vector<int> lengths, const OpenAtLength& open);

}  // namespace lockstep
