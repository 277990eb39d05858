// The floating-point formats that kernels compute in.
#pragma once

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <string_view>

namespace lockstep {

enum class FloatFormat : uint8_t { kFloat32, kFloat16, kBfloat16 };
inline constexpr std::string_view kFloatFormatNames[] = {"float32", "float16", "bfloat16"};

struct FloatLimits {
  double unit;  // the largest relative error of one rounding
  double max, min_normal;
};

constexpr FloatLimits LimitsOf(FloatFormat format) {
  constexpr FloatLimits kLimits[] = {
      {0x1p-24, FLT_MAX, FLT_MIN}, {0x1p-11, 65504, 0x1p-14}, {0x1p-8, 0x1.fep127, FLT_MIN}};
  return kLimits[static_cast<int>(format)];
}

constexpr std::string_view FormatName(FloatFormat format) {
  return kFloatFormatNames[static_cast<int>(format)];
}

// The most that rounding changes a value no larger than this: half a unit in its last place.
inline double RoundingError(FloatFormat format, double value) {
  constexpr uint64_t kExponentBits = uint64_t{0x7ff} << 52;
  const auto power = std::bit_cast<double>(std::bit_cast<uint64_t>(value) & kExponentBits);
  return std::max(power, LimitsOf(format).min_normal) * LimitsOf(format).unit;
}

// To nearest with ties to even, and to infinity past the range.
inline double RoundTo(FloatFormat format, double value) {
  const double max = LimitsOf(format).max;
  // The last place of this number is the format's, so adding it rounds there.
  const double shift = 0x1.8p53 * RoundingError(format, value);
  const double rounded = std::fabs(value) < 2 * max ? (value + shift) - shift : value;
  return std::copysign(std::fabs(rounded) > max ? INFINITY : rounded, value);
}

inline float RoundTo(FloatFormat format, float value) {
  return format == FloatFormat::kFloat32 ? value
                                         : static_cast<float>(RoundTo(format, double{value}));
}

}  // namespace lockstep
