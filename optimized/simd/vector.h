// Vector types, and the operations that the compiler maps to one instruction everywhere.
//
// The usual operators work lane by lane and take a scalar on either side. Integer lanes wrap, and
// a comparison gives -1 or 0 in each lane.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace lockstep::optimized::LOCKSTEP_ISA {

inline constexpr int kVectorBytes = LOCKSTEP_VECTOR_BYTES;
inline constexpr int kLanes = kVectorBytes / 4;  // of 32 bits

template <typename T, int kCount = kVectorBytes / sizeof(T)>
using Vector [[gnu::vector_size(kCount * sizeof(T))]] = T;

using F32 = Vector<float>;
using I8 = Vector<int8_t>;
using I16 = Vector<int16_t>;
using I32 = Vector<int32_t>;
using U32 = Vector<uint32_t>;
using I64 = Vector<int64_t>;
using Halves = Vector<uint16_t, kLanes>;  // the bits of float16 values

template <typename V>
using Lane = std::remove_cvref_t<decltype(V{}[0])>;

// The same bits as another type.
template <typename To, typename From>
To As(From from) {
  return __builtin_bit_cast(To, from);
}

template <typename V>
V Splat(Lane<V> value) {
  return value - V{};
}

// Loads and stores need no alignment.
template <typename V>
V LoadAs(const void* from) {
  V value;
  std::memcpy(&value, from, sizeof(value));
  return value;
}

template <typename T>
Vector<T> Load(const T* from) {
  return LoadAs<Vector<T>>(from);
}

template <typename V>
void Store(void* to, V value) {
  std::memcpy(to, &value, sizeof(value));
}

// Integer lanes. Each instruction set has its own overloads for F32 and I64.
template <typename V>
V Min(V a, V b) {
  return __builtin_elementwise_min(a, b);
}

template <typename V>
V Max(V a, V b) {
  return __builtin_elementwise_max(a, b);
}

// The lowest value stays as it is.
template <typename V>
V Abs(V a) {
  return __builtin_elementwise_abs(a);
}

inline I16 AddSaturated(I16 a, I16 b) { return __builtin_elementwise_add_sat(a, b); }

inline F32 ToFloat(I32 a) { return __builtin_convertvector(a, F32); }

// All ones in the first `count` bytes, and zeros in any others. `count` is not negative.
inline I8 FirstBytes(int count) {
  static constexpr int64_t kWindow[] = {-1, -1, -1, -1, 0, 0, 0, 0};
  static_assert(sizeof(kWindow) >= 2 * sizeof(I8));
  const auto* zeros = reinterpret_cast<const int8_t*>(kWindow + 4);
  return Load(zeros - (count < kVectorBytes ? count : kVectorBytes));
}

// The lanes of one vector, widened to fill several.
template <typename V, int kCount>
struct Parts {
  V part[kCount];
  V& operator[](int index) { return part[index]; }
  const V& operator[](int index) const { return part[index]; }
};

template <typename To, typename V>
auto Widen(V narrow) {
  constexpr int kParts = sizeof(To) / sizeof(Lane<V>);
  using Wide = Vector<To, sizeof(V) / sizeof(Lane<V>)>;
  return __builtin_bit_cast(Parts<Vector<To>, kParts>, __builtin_convertvector(narrow, Wide));
}

// The most that one tile of a matrix product may hold in registers: see tiles.h.
struct TileLimits {
  int rows, panels, area;
  bool by_lanes = false;  // a product can take x from any lane, so one load serves several steps
};

}  // namespace lockstep::optimized::LOCKSTEP_ISA
