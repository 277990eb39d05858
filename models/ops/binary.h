#pragma once

namespace lockstep::binary_input {

// Positions among the inputs.
inline constexpr int kA = 0, kB = 1;

}  // namespace lockstep::binary_input
