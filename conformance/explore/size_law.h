// How an operand of a port's comparison follows from a case's sizes, as in `cells % 48 == 0`. With
// that, a case can be made in which the comparison comes out otherwise.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "conformance/explore/kernel_sizes.h"

namespace lockstep {

struct ComparedSizes {
  std::array<int, kMaxKernelSizes> sizes = {};  // of the case
  int64_t left = 0, right = 0;
};

struct SizeLaw {
  enum class Form : uint8_t { kLinear, kQuotient, kRemainder };

  // Those that hold in all the cases, and of them only the simplest.
  static std::vector<SizeLaw> In(std::span<const ComparedSizes> cases, size_t size_count);

  // Changes the sizes so that left - right becomes `difference`, or else the nearest value beyond
  // it. `seen` is from a case like this one.
  void Solve(Recipe& recipe, const ComparedSizes& seen, int difference, Random& random) const;

  int64_t Term(const std::array<int, kMaxKernelSizes>& sizes) const;
  int64_t Operand(int64_t term) const;

  bool is_of_left = true;
  unsigned members = 0;  // a bit for each size in the term
  bool is_sum = false;   // or the term is their product
  Form form = Form::kLinear;
  int64_t factor = 1, offset = 0;  // the factor is also the divisor
  int64_t largest_term = 0;        // of the cases that it holds in
};

std::array<int, kMaxKernelSizes> SizeValuesOf(const Recipe& recipe);

}  // namespace lockstep
