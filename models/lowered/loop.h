// A layer's steps as a WHILE loop, as Keras 3 writes it.
#pragma once

#include "models/lowered/cell.h"

namespace lockstep::lowered {

// `x` is [T, B, I]. Updates the state, and returns h of all steps, or of the last one alone, with
// one more axis in front. `room` is zeros of that shape.
Value BuildLoop(Builder& builder, LoweredCell& cell, const Value& x, const Value& room,
                State& state);

}  // namespace lockstep::lowered
