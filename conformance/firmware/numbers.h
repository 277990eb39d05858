// The numbers and texts of lockstep_wire.h, on the host.
#pragma once

#include <span>
#include <string>

#include "base/array.h"
#include "base/error.h"

namespace lockstep {

inline void AppendNumber(uint64_t value, Bytes& bytes) {
  for (; value > 0x7f; value >>= 7) bytes.push_back(static_cast<uint8_t>(value | 0x80));
  bytes.push_back(static_cast<uint8_t>(value));
}

inline uint32_t Zigzag(int32_t value) {
  return static_cast<uint32_t>(value) << 1 ^ (value < 0 ? ~0u : 0);
}

// Safe on any bytes. Throws InputError where they end too soon.
class AnswerReader {
 public:
  explicit AnswerReader(std::span<const uint8_t> bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }

  std::span<const uint8_t> Take(size_t count) {
    if (count > rest_.size()) throw InputError("an answer ends too soon");
    const std::span<const uint8_t> taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  uint32_t Number() {
    uint32_t value = 0;
    for (int shift = 0; shift < 32; shift += 7) {
      const uint32_t byte = Take(1)[0];
      value |= (byte & 0x7f) << shift;
      if (byte <= 0x7f) return value;
    }
    throw InputError("a number has more than 32 bits");
  }

  std::string Text() {
    const std::span<const uint8_t> text = Take(Number());
    return {text.begin(), text.end()};
  }

 private:
  std::span<const uint8_t> rest_;
};

}  // namespace lockstep
