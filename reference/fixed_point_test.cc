// The figures here were measured on LiteRT 2.19.1 and on tflite-micro, not computed by us.
#include "reference/fixed_point.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <numeric>

#include "reference/activations16.h"
#include "reference/integer_math.h"

namespace lockstep::reference {
namespace {

using Pair = std::pair<int, int>;
Pair AsPair(Multiplier ratio) { return {ratio.multiplier, ratio.shift}; }

template <typename Function>
int64_t SumOverInputs(Function function) {
  int64_t sum = 0;
  for (int x = INT16_MIN; x <= INT16_MAX; ++x) sum += function(x);
  return sum;
}

TEST(Activations16, MatchLiteRtChecksums) {
  EXPECT_EQ(SumOverInputs(Sigmoid16), 1073692684);
  constexpr int64_t kTanhSums[] = {931515756,  1422691780, 1775487120, 1961386291,
                                   2054401825, 2100910133, 2124164267};
  for (int bits = 0; bits <= 6; ++bits) {
    EXPECT_EQ(SumOverInputs([&](int x) { return std::abs(Tanh16(x, bits)); }), kTanhSums[bits]);
  }
}

TEST(Activations16, MatchRecordedValues) {
  constexpr struct {
    int x, sigmoid, table_sigmoid, tanh, table_tanh;
  } kRows[] = {{-32768, 11, 11, -32767, -32767},
               {-4096, 8815, 8812, -24964, -24956},
               {-1, 16383, 16382, -8, -8},
               {0, 16384, 16384, 0, 0},
               {1, 16384, 16386, 8, 8},
               {4096, 23952, 23956, 24964, 24956},
               {32767, 32756, 32757, 32767, 32767}};
  for (const auto& row : kRows) {
    EXPECT_EQ(Sigmoid16(row.x), row.sigmoid);
    EXPECT_EQ(TableSigmoid16(row.x), row.table_sigmoid);
    EXPECT_EQ(Tanh16(row.x, 3), row.tanh);
    EXPECT_EQ(TableTanh16(row.x, 3), row.table_tanh);
  }
}

TEST(Activations16, TableMatchesMicroChecksumAndError) {
  const auto& table = SigmoidTable();
  EXPECT_EQ(std::accumulate(table.begin(), table.end(), int64_t{0}), 15670629);
  double worst = 0;
  for (int x = INT16_MIN; x <= INT16_MAX; ++x) {
    worst = std::max(worst, std::fabs(TableSigmoid16(x) - 32768 / (1 + std::exp(-x / 4096.0))));
  }
  EXPECT_NEAR(worst, 1.02, 0.01);
}

TEST(FixedPoint, Split) {
  EXPECT_EQ(AsPair(Split(0.1)), Pair(1717986918, -3));
  EXPECT_EQ(AsPair(Split(1 - 0x1p-40)), Pair(1 << 30, 1));
  EXPECT_EQ(AsPair(Split(0x1p-32)), Pair(1 << 30, -31));
  EXPECT_EQ(AsPair(Split(0x1p-33)), Pair(0, 0));
}

TEST(FixedPoint, InverseSqrt) {
  EXPECT_EQ(AsPair(InverseSqrt(1)), Pair(INT32_MAX, 0));
  EXPECT_EQ(AsPair(InverseSqrt(2)), Pair(1518498372, 0));
  EXPECT_EQ(AsPair(InverseSqrt(100)), Pair(214748363, 0));
  EXPECT_EQ(AsPair(InverseSqrt(1 << 20)), Pair(268435457, -7));
}

TEST(FixedPoint, RescaleRoundsTwiceOrOnce) {
  Situations seen;
  Trace off;
  const IntegerMath twice(false, seen, off), once(true, seen, off);
  EXPECT_EQ(twice.Rescale(Site::kSum, 1, Split(0.25)), 1);
  EXPECT_EQ(once.Rescale(Site::kSum, 1, Split(0.25)), 0);
  EXPECT_EQ(twice.Rescale(Site::kSum, -2, Split(0.25)), -1);
  EXPECT_EQ(once.Rescale(Site::kSum, -2, Split(0.25)), 0);
  EXPECT_TRUE(seen.Has(Site::kSum, kTieNegative));
  EXPECT_FALSE(seen.HasAnywhere(kOverflow));
  twice.Rescale(Site::kSum, 1 << 30, Split(2));
  EXPECT_TRUE(seen.HasAnywhere(kOverflow));
}

}  // namespace
}  // namespace lockstep::reference
