// A lowered LSTM, GRU or RNN: its inputs, its state, its directions and its form.
#pragma once

#include "models/lowered/builder.h"

namespace lockstep::lowered {

void BuildLayer(const Recipe& recipe, Builder& builder);

}  // namespace lockstep::lowered
