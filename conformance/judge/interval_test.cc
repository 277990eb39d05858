#include "conformance/judge/interval.h"

#include <gtest/gtest.h>

#include <numeric>

#include "base/random.h"

namespace lockstep {
namespace {

IntervalMath WorstCase() { return {Profile(), Basis::kWorstCase}; }

TEST(Interval, AProductSpansItsCornersWhateverTheirSigns) {
  const Interval product = Interval{-2, 3} * Interval{-5, 4};
  EXPECT_EQ(product.low, -15);
  EXPECT_EQ(product.high, 12);
}

TEST(Interval, ATieMayRoundEitherWay) {
  const Interval tie = NearestIntegers(Interval::Exactly(2.5));
  EXPECT_EQ(std::pair(tie.low, tie.high), std::pair(2.0, 3.0));
  const Interval plain = NearestIntegers({1.51, 2.49});
  EXPECT_EQ(std::pair(plain.low, plain.high), std::pair(2.0, 2.0));
}

TEST(Interval, HoldsNoNan) {
  EXPECT_FALSE(Interval::Unbounded().Holds(NAN));
  EXPECT_FALSE((Interval{0, 1, NAN}).FitsFloat32());
}

TEST(IntervalMath, EachOperationHoldsItsFloat32ResultAndLittleElse) {
  IntervalMath math = WorstCase();
  Random random(0);
  for (int draw = 0; draw < 2000; ++draw) {
    const auto a = static_cast<float>(random.Uniform(-9, 9));
    const auto b = static_cast<float>(random.Uniform(-9, 9));
    const Interval x = Interval::Exactly(a), y = Interval::Exactly(b);
    const std::pair<Interval, float> results[] = {
        {math.Add(x, y), a + b},
        {math.Multiply(x, y), a * b},
        {math.Sigmoid(x), 1 / (1 + std::exp(-a))},
        {math.Activate(LOCKSTEP_TANH, x), std::tanh(a)},
        {math.Activate(LOCKSTEP_RELU6, x), std::clamp(a, 0.0f, 6.0f)},
        {math.Clip(x, 2), std::clamp(a, -2.0f, 2.0f)}};
    for (const auto& [bound, value] : results) {
      ASSERT_TRUE(bound.Holds(value)) << a << ", " << b;
      ASSERT_LT(bound.radius(), 3e-6 * std::max(1.0f, std::fabs(value))) << a << ", " << b;
    }
  }
  EXPECT_FALSE(math.overflowed());
}

TEST(IntervalMath, ASumHoldsEveryOrderButNotALostTerm) {
  Random random(1);
  std::vector<float> terms;
  Sum sum;
  while (terms.size() < 200)
    sum.Add(Interval::Exactly(terms.emplace_back(random.Sign() * random.Uniform(0.1, 1))));
  const Interval bound = WorstCase().Total(sum);
  const auto total = [&] { return std::accumulate(terms.begin(), terms.end(), 0.0f); };

  EXPECT_TRUE(bound.Holds(total()));
  std::ranges::sort(terms);
  EXPECT_TRUE(bound.Holds(total()));
  terms.erase(terms.begin() + 100);
  EXPECT_FALSE(bound.Holds(total()));
}

TEST(IntervalMath, NotesAnOverflowUntilTheNextStep) {
  IntervalMath math = WorstCase();
  math.Multiply(Interval::Exactly(1e30), Interval::Exactly(1e30));
  EXPECT_TRUE(math.overflowed());
  math.BeginStep();
  EXPECT_FALSE(math.overflowed());
}

}  // namespace
}  // namespace lockstep
