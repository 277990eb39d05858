#pragma once

#include "base/random.h"
#include "models/recipe/recipe.h"

namespace lockstep {

// One operand of an ADD, following the recipe's value pattern. Give both operands of a call the
// same `random`, so that they can cancel.
Array AddOperand(const Recipe& recipe, Side side, const Tensor& tensor, const Shape& shape,
                 Random random);

}  // namespace lockstep
