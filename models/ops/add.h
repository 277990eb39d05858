#pragma once

namespace lockstep::add_input {

// Positions among the inputs.
inline constexpr int kA = 0, kB = 1;

}  // namespace lockstep::add_input
