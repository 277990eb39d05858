// Shapes, element types and arrays of values.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "models/lockstep_port.h"

namespace lockstep {

using Bytes = std::vector<uint8_t>;

// Any type of the schema; the named ones are those that our operators accept.
using Type = lockstep_type;

// Bytes per element, or 0 for a type that none of our operators accepts.
int TypeSize(Type type);
std::string TypeName(Type type);
constexpr bool IsFloat(Type type) { return type == LOCKSTEP_FLOAT32 || type == LOCKSTEP_FLOAT16; }

struct IntegerRange {
  int64_t min, max;
};
IntegerRange RangeOf(Type type);

using Shape = std::vector<int32_t>;
inline constexpr int32_t kUnknown = -1;

// Saturates instead of overflowing. No dimension may be unknown.
inline int64_t ElementCount(const Shape& shape) {
  int64_t count = 1;
  for (const int32_t size : shape) {
    if (__builtin_mul_overflow(count, size, &count)) count = INT64_MAX;
  }
  return count;
}
// "[2,?,3]"
std::string ShapeText(const Shape& shape);

// Conversions between float and IEEE binary16, to nearest with ties to even.
float HalfToFloat(uint16_t half);
uint16_t FloatToHalf(float value);

struct Array {
  Type type = LOCKSTEP_FLOAT32;
  Shape shape;
  Bytes bytes;

  static Array Zeros(Type type, Shape shape);

  int64_t size() const { return ElementCount(shape); }

  template <typename T>
  std::span<T> As() {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  template <typename T>
  std::span<const T> As() const {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  // Exact for every type but int64, which has the integer accessors.
  double Get(int64_t index) const;
  int64_t GetInteger(int64_t index) const;
  // Both round to the type and limit integers to its range.
  void Set(int64_t index, double value);
  void SetInteger(int64_t index, int64_t value);
  // The shortest text that identifies the element.
  std::string ElementText(int64_t index) const;

  bool operator==(const Array&) const = default;
};

}  // namespace lockstep
