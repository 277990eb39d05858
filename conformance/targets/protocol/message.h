// Framing and encoding of the messages in message.fbs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/array.h"
#include "conformance/targets/protocol/message_generated.h"

namespace lockstep::wire {

inline constexpr uint32_t kVersion = 1;
inline constexpr int kExitStarved = 71;  // a worker's status for its own lack of memory or threads
inline constexpr size_t kHeaderBytes = 12;  // the size, the root's offset and the identifier
inline constexpr size_t kMaxMessageBytes = 2'000'000'000;
inline constexpr size_t kMaxEntries = 1 << 23;
inline constexpr uint32_t kMaxWireRank = 64;  // invalid models go past kMaxRank on purpose

using ByteView = std::span<const uint8_t>;

// One entry with its data, which it does not own.
struct Item {
  Kind kind;
  int32_t number = 0;
  Type type = LOCKSTEP_FLOAT32;
  Shape shape;
  ByteView bytes;

  std::string_view text() const {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }
  template <typename T>
  std::vector<T> List() const {
    std::vector<T> list(bytes.size() / sizeof(T));
    std::copy_n(bytes.begin(), list.size() * sizeof(T), reinterpret_cast<uint8_t*>(list.data()));
    return list;
  }
};

template <typename T>
ByteView ViewOf(const std::vector<T>& list) {
  return {reinterpret_cast<const uint8_t*>(list.data()), list.size() * sizeof(T)};
}

class MessageWriter {
 public:
  // Throws InputError once the message is too large.
  void Add(const Item& item);
  void AddText(Kind kind, std::string_view text);
  Bytes Finish() const;

 private:
  std::vector<Entry> entries_;
  Bytes data_;
};

// The size of the whole message that starts with these kHeaderBytes. Throws InputError.
size_t MessageSize(ByteView header);

// Safe on any bytes. Throws InputError for nonsense and for another version.
std::vector<Item> ParseMessage(ByteView message);

}  // namespace lockstep::wire
