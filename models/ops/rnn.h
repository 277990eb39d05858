#pragma once

namespace lockstep::rnn_input {

// Positions among the inputs.
inline constexpr int kX = 0, kW = 1, kR = 2, kBias = 3, kH = 4, kCount = 5;

}  // namespace lockstep::rnn_input
