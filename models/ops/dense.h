#pragma once

namespace lockstep::dense_input {

// Positions among the inputs.
inline constexpr int kX = 0, kW = 1, kBias = 2;

}  // namespace lockstep::dense_input
