#pragma once

#include "base/random.h"
#include "models/recipe/recipe.h"

namespace lockstep {

// One operand of a binary or unary operator, following the recipe's value pattern. Give both
// operands of a call the same `random`, so that they can cancel.
Array OperandValues(const Recipe& recipe, Side side, const Tensor& tensor, const Shape& shape,
                    Random random);

}  // namespace lockstep
