#include "conformance/explore/size_law.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>
#include <set>
#include <utility>

namespace lockstep {
namespace {

constexpr int kMostMembers = 3;
constexpr int kLargestSolution = 1 << 20, kLargestModulus = 128;

// The laws that the cases suggest for one term and one operand. They have yet to be checked.
std::vector<SizeLaw> Guesses(SizeLaw law, std::span<const ComparedSizes> cases) {
  const auto operand = [&](const ComparedSizes& one) {
    return law.is_of_left ? one.left : one.right;
  };
  std::set<int64_t> terms, operands;
  int64_t modulus = 0;
  for (const ComparedSizes& one : cases) {
    terms.insert(law.Term(one.sizes));
    operands.insert(operand(one));
    modulus = std::gcd(modulus, law.Term(one.sizes) - operand(one));
  }
  law.largest_term = *terms.rbegin();
  std::vector<SizeLaw> guesses = {law};
  // Some line goes through any two points.
  if (terms.size() < 3) return guesses;
  const auto add = [&](SizeLaw::Form form, int64_t factor, int64_t offset = 0) {
    law.form = form, law.factor = factor, law.offset = offset;
    if (factor > 0) guesses.push_back(law);
  };
  if (modulus > 1) add(SizeLaw::Form::kRemainder, modulus);
  if (operands.size() == 1) return guesses;
  const int64_t low = *terms.begin(), high = *terms.rbegin();
  const int64_t slope = (*operands.rbegin() - *operands.begin()) / (high - low);
  add(SizeLaw::Form::kLinear, slope, *operands.begin() - slope * low);
  for (int64_t divisor = 2; divisor <= 256; divisor *= 2) {
    add(SizeLaw::Form::kQuotient, divisor);
    add(SizeLaw::Form::kQuotient, divisor, divisor - 1);
  }
  return guesses;
}

}  // namespace

std::array<int, kMaxKernelSizes> SizeValuesOf(const Recipe& recipe) {
  std::array<int, kMaxKernelSizes> values = {};
  std::ranges::transform(KernelSizesOf(recipe.mode), values.begin(),
                         [&](const KernelSize& size) { return size.get(recipe); });
  return values;
}

int64_t SizeLaw::Term(const std::array<int, kMaxKernelSizes>& sizes) const {
  int64_t term = is_sum ? 0 : 1;
  for (size_t index = 0; index < sizes.size(); ++index) {
    if (members >> index & 1)
      term = std::min(is_sum ? term + sizes[index] : term * sizes[index], int64_t{INT32_MAX});
  }
  return term;
}

int64_t SizeLaw::Operand(int64_t term) const {
  return form == Form::kLinear     ? factor * term + offset
         : form == Form::kQuotient ? (term + offset) / factor
                                   : term % factor;
}

std::vector<SizeLaw> SizeLaw::In(std::span<const ComparedSizes> cases, size_t size_count) {
  std::vector<SizeLaw> laws;
  const auto add_if_true = [&](SizeLaw term) {
    for (const SizeLaw& law : Guesses(term, cases)) {
      const auto holds = [&](const ComparedSizes& one) {
        return law.Operand(law.Term(one.sizes)) == (law.is_of_left ? one.left : one.right);
      };
      if (std::ranges::all_of(cases, holds)) return laws.push_back(law);
    }
  };
  for (int count = 1; count <= kMostMembers && laws.empty(); ++count) {
    for (unsigned members = 1; members < 1u << size_count; ++members) {
      if (std::popcount(members) != count) continue;
      for (const bool is_of_left : {true, false}) {
        add_if_true({is_of_left, members});
        if (count == 2) add_if_true({is_of_left, members, /*is_sum=*/true});
      }
    }
  }
  return laws;
}

void SizeLaw::Solve(Recipe& recipe, const ComparedSizes& seen, int difference,
                    Random& random) const {
  const std::span<const KernelSize> sizes = KernelSizesOf(recipe.mode);
  int index = 0;
  do index = random.Between(0, static_cast<int>(sizes.size()) - 1);
  while (!(members >> index & 1));
  std::array<int, kMaxKernelSizes> values = SizeValuesOf(recipe);
  const int64_t wanted = is_of_left ? seen.right + difference : seen.left - difference;
  const auto operand_at = [&](int size) {
    values[index] = size;
    return Operand(Term(values));
  };
  if (form == Form::kRemainder) {
    const int first = std::max(values[index], 1);
    for (int size = first; size < std::min<int64_t>(first + factor, kLargestSolution); ++size) {
      if (operand_at(size) == wanted) return sizes[index].set(recipe, size);
    }
    return;
  }
  // Below its modulus, a remainder looks like the size itself. A larger size tells them apart.
  if (wanted == 0 && largest_term < kLargestModulus)
    return sizes[index].set(recipe, random.Between(kLargestModulus, 2 * kLargestModulus));
  // Few sizes divide a product's value, so the others are chosen too.
  if (!is_sum && form == Form::kLinear && difference == 0 && std::popcount(members) > 1) {
    int64_t left = std::clamp<int64_t>((wanted - offset) / factor, 1, kLargestSolution);
    for (size_t other = 0; other < sizes.size(); ++other) {
      if (!(members >> other & 1) || std::cmp_equal(other, index)) continue;
      std::vector<int> divisors;
      for (int divisor = 1; int64_t{divisor} * divisor <= left; ++divisor) {
        if (left % divisor == 0) divisors.push_back(divisor);
      }
      values[other] = random.OneIn(2) ? divisors.back() : random.Pick(divisors);
      sizes[other].set(recipe, values[other]);
      left /= values[other];
    }
  }
  const auto candidates = std::views::iota(1, kLargestSolution);
  int size = *std::ranges::partition_point(candidates,
                                           [&](int tried) { return operand_at(tried) < wanted; });
  const bool from_below = is_of_left ? difference < 0 : difference > 0;
  if (from_below && operand_at(size) > wanted) --size;
  if (size > 0) sizes[index].set(recipe, size);
}

}  // namespace lockstep
