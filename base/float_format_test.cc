#include "base/float_format.h"

#include <gtest/gtest.h>

#include "base/array.h"

namespace lockstep {
namespace {

// Among them are ties, subnormals and the ends of both ranges.
template <typename Check>
void ForManyFloats(Check check) {
  for (uint32_t high = 0; high < 1 << 20; high += 2) {
    for (const uint32_t low : {0, 1, 0x1000}) {
      const auto value = std::bit_cast<float>(high << 12 | low);
      if (!std::isnan(value)) check(value);
    }
  }
}

TEST(RoundTo, Float16IsTheConversionOfTensors) {
  int wrong = 0;
  ForManyFloats([&](float value) {
    wrong += RoundTo(FloatFormat::kFloat16, value) != HalfToFloat(FloatToHalf(value));
  });
  EXPECT_EQ(wrong, 0);
}

TEST(RoundTo, Bfloat16KeepsTheUpperHalfOfAFloat) {
  int wrong = 0;
  ForManyFloats([&](float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16 << 16;
    wrong += std::bit_cast<uint32_t>(RoundTo(FloatFormat::kBfloat16, value)) != rounded;
  });
  EXPECT_EQ(wrong, 0);
}

}  // namespace
}  // namespace lockstep
