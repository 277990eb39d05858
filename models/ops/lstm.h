// What the three LSTM operators have besides their inputs.
#pragma once

namespace lockstep {

// An int8 LSTM has an intermediate tensor for each gate's sum, then one for o * tanh(c).
inline constexpr int kHiddenIntermediate = 4, kIntermediateCount = 5;

}  // namespace lockstep
