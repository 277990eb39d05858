// The generator behind recipes. Its output is part of their format, so it never changes.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string_view>

namespace lockstep {

// SplitMix64.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // An independent stream. Giving each row its own keeps its values when other sizes change.
  Random Fork(uint64_t key) const { return Random(Mix(Mix(state_ + kGamma) ^ (key * kGamma + 1))); }
  Random Fork(std::string_view key) const {
    Random fork = *this;
    for (const char letter : key) fork = fork.Fork(static_cast<uint8_t>(letter));
    return fork;
  }

  uint64_t Next() { return Mix(state_ += kGamma); }

  // From `low` to `high`, both included.
  int Between(int low, int high) {
    const uint64_t count = static_cast<uint64_t>(int64_t{high} - low) + 1;
    return static_cast<int>(low + static_cast<int64_t>(((Next() >> 32) * count) >> 32));
  }
  bool OneIn(int count) { return Between(1, count) == 1; }
  int Sign() { return 1 - 2 * Between(0, 1); }

  double Uniform(double low, double high) {
    return low + (high - low) * (static_cast<double>(Next() >> 11) * 0x1p-53);
  }

  template <typename Items>
  auto Pick(const Items& items) {
    return std::begin(items)[Between(0, static_cast<int>(std::size(items)) - 1)];
  }
  template <typename T>
  T Pick(std::initializer_list<T> items) {
    return items.begin()[Between(0, static_cast<int>(items.size()) - 1)];
  }

 private:
  static constexpr uint64_t kGamma = 0x9e3779b97f4a7c15;

  static uint64_t Mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t state_;
};

// Exact from -1022 to 1023, and with no call into libm.
constexpr double PowerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

}  // namespace lockstep
