// A recipe's sizes as a kernel sees them, and the values that they have in real models.
#pragma once

#include <span>

#include "base/random.h"
#include "models/recipe/recipe.h"

namespace lockstep {

struct KernelSize {
  int (*get)(const Recipe&);
  void (*set)(Recipe&, int);  // the result may have a problem, or another size than was asked for
  bool is_width;              // or it counts rows or steps
};

inline constexpr size_t kMaxKernelSizes = 5;

// The width of the output comes first, and then its rows.
std::span<const KernelSize> KernelSizesOf(Mode mode);

int RealSize(const KernelSize& size, Random& random);

// The numbers below this go through each real width with each real count of rows.
inline constexpr int kRealSizes = 34 * 17;
Recipe WithRealSizes(Recipe recipe, int number, Random& random);

}  // namespace lockstep
