#include "base/array.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <limits>

namespace lockstep {
namespace {

constexpr const char* kTypeNames[] = {"float32", "float16",    "int32",  "uint8",     "int64",
                                      "string",  "bool",       "int16",  "complex64", "int8",
                                      "float64", "complex128", "uint64", "resource",  "variant",
                                      "uint32",  "uint16",     "int4",   "bfloat16"};

template <typename T>
constexpr IntegerRange kRange = {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};

}  // namespace

int TypeSize(Type type) {
  switch (type) {
    case LOCKSTEP_INT8:
    case LOCKSTEP_UINT8:
      return 1;
    case LOCKSTEP_FLOAT16:
    case LOCKSTEP_INT16:
      return 2;
    case LOCKSTEP_FLOAT32:
    case LOCKSTEP_INT32:
      return 4;
    case LOCKSTEP_INT64:
      return 8;
  }
  return 0;
}

std::string TypeName(Type type) {
  if (type >= 0 && type < std::ssize(kTypeNames)) return kTypeNames[type];
  return fmt::format("type {}", static_cast<int>(type));
}

IntegerRange RangeOf(Type type) {
  switch (type) {
    case LOCKSTEP_INT8:
      return kRange<int8_t>;
    case LOCKSTEP_UINT8:
      return kRange<uint8_t>;
    case LOCKSTEP_INT16:
      return kRange<int16_t>;
    case LOCKSTEP_INT32:
      return kRange<int32_t>;
    default:
      return kRange<int64_t>;
  }
}

std::string ShapeText(const Shape& shape) {
  std::string text = "[";
  for (const int32_t size : shape) {
    if (text.size() > 1) text += ',';
    text += size == kUnknown ? "?" : std::to_string(size);
  }
  return text + "]";
}

// The compiler's own conversions need runtime support that not every cross toolchain has.
float HalfToFloat(uint16_t half) {
  const uint32_t sign = uint32_t{half & 0x8000u} << 16;
  const uint32_t magnitude = uint32_t{half & 0x7fffu} << 13;
  if ((half & 0x7c00) == 0x7c00) return std::bit_cast<float>(sign | 0x7f800000 | magnitude);
  return std::bit_cast<float>(sign | magnitude) * 0x1p112f;
}

uint16_t FloatToHalf(float value) {
  const uint16_t sign = std::signbit(value) ? 0x8000 : 0;
  const float magnitude = std::fabs(value);
  if (std::isnan(value)) return sign | 0x7e00;
  if (magnitude >= 65520) return sign | 0x7c00;
  // Adding a large number leaves only the bits that a half keeps, rounded to even.
  const uint32_t power = std::bit_cast<uint32_t>(std::max(magnitude, 0x1p-14f)) & 0x7f800000;
  const float large = std::bit_cast<float>(power) * 0x1p13f;
  const float rounded = (magnitude + large) - large;
  return sign | (std::bit_cast<uint32_t>(rounded * 0x1p-112f) >> 13);
}

Array Array::Zeros(Type type, Shape shape) {
  Bytes bytes(ElementCount(shape) * TypeSize(type));
  return {type, std::move(shape), std::move(bytes)};
}

double Array::Get(int64_t index) const {
  if (type == LOCKSTEP_FLOAT32) return As<float>()[index];
  if (type == LOCKSTEP_FLOAT16) return HalfToFloat(As<uint16_t>()[index]);
  return static_cast<double>(GetInteger(index));
}

int64_t Array::GetInteger(int64_t index) const {
  switch (type) {
    case LOCKSTEP_INT8:
      return As<int8_t>()[index];
    case LOCKSTEP_UINT8:
      return As<uint8_t>()[index];
    case LOCKSTEP_INT16:
      return As<int16_t>()[index];
    case LOCKSTEP_INT32:
      return As<int32_t>()[index];
    default:
      return As<int64_t>()[index];
  }
}

void Array::Set(int64_t index, double value) {
  if (type == LOCKSTEP_FLOAT32) {
    As<float>()[index] = static_cast<float>(value);
  } else if (type == LOCKSTEP_FLOAT16) {
    As<uint16_t>()[index] = FloatToHalf(static_cast<float>(value));
  } else {
    const double limited = std::clamp(value, -0x1p62, 0x1p62);
    SetInteger(index, static_cast<int64_t>(limited + std::copysign(0.5, limited)));
  }
}

void Array::SetInteger(int64_t index, int64_t value) {
  const IntegerRange range = RangeOf(type);
  value = std::clamp(value, range.min, range.max);
  switch (type) {
    case LOCKSTEP_INT8:
    case LOCKSTEP_UINT8:
      bytes[index] = static_cast<uint8_t>(value);
      break;
    case LOCKSTEP_INT16:
      As<int16_t>()[index] = static_cast<int16_t>(value);
      break;
    case LOCKSTEP_INT32:
      As<int32_t>()[index] = static_cast<int32_t>(value);
      break;
    case LOCKSTEP_INT64:
      As<int64_t>()[index] = value;
      break;
    default:
      Set(index, static_cast<double>(value));
  }
}

std::string Array::ElementText(int64_t index) const {
  if (IsFloat(type)) return fmt::format("{}", static_cast<float>(Get(index)));
  return std::to_string(GetInteger(index));
}

}  // namespace lockstep
