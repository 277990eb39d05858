#include "conformance/targets/protocol/message.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace lockstep::wire {
namespace {

constexpr size_t kPrefixBytes = sizeof(uint32_t);
constexpr size_t kTableBytes = 128;  // more than a message needs beside its entries and data

template <typename T>
ByteView BytesOf(std::span<const T> values) {
  return {reinterpret_cast<const uint8_t*>(values.data()), values.size_bytes()};
}

ByteView Take(ByteView& data, size_t size) {
  if (size > data.size()) throw InputError("an entry runs past the end of its message");
  const ByteView taken = data.first(size);
  data = data.subspan(size);
  return taken;
}

}  // namespace

void MessageWriter::Add(const Item& item) {
  const ByteView shape = BytesOf<int32_t>(item.shape);
  const uint64_t size = uint64_t{data_.size()} + shape.size() + item.bytes.size() +
                        (entries_.size() + 1) * sizeof(Entry) + kTableBytes;
  if (size > kMaxMessageBytes) {
    throw InputError(fmt::format("the case needs a message above {} bytes", kMaxMessageBytes));
  }
  entries_.emplace_back(item.kind, item.number, item.type, item.shape.size(), item.bytes.size());
  data_.insert(data_.end(), shape.begin(), shape.end());
  data_.insert(data_.end(), item.bytes.begin(), item.bytes.end());
}

void MessageWriter::AddText(Kind kind, std::string_view text) {
  Add({.kind = kind, .bytes = BytesOf<char>(text)});
}

Bytes MessageWriter::Finish() const {
  flatbuffers::FlatBufferBuilder builder(data_.size() + entries_.size() * sizeof(Entry) +
                                         kTableBytes);
  FinishSizePrefixedMessageBuffer(builder,
                                  CreateMessageDirect(builder, kVersion, &entries_, &data_));
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

size_t MessageSize(ByteView header) {
  if (header.size() < kHeaderBytes || !MessageBufferHasIdentifier(&header[kPrefixBytes])) {
    const Item start = {.bytes = header.first(std::min<size_t>(header.size(), 60))};
    throw InputError(fmt::format("\"{}\" is not the start of a message", Printable(start.text())));
  }
  const uint64_t size = uint64_t{flatbuffers::GetPrefixedSize(header.data())} + kPrefixBytes;
  if (size < kHeaderBytes || size > kMaxMessageBytes) {
    throw InputError(fmt::format("a message claims to have {} bytes", size));
  }
  return size;
}

std::vector<Item> ParseMessage(ByteView message) {
  if (MessageSize(message) != message.size()) throw InputError("a message has the wrong size");
  flatbuffers::Verifier verifier(message.data(), message.size());
  if (!VerifySizePrefixedMessageBuffer(verifier)) throw InputError("a message is damaged");
  const Message& root = *GetSizePrefixedMessage(message.data());
  if (root.version() != kVersion) {
    throw InputError(fmt::format("it has protocol version {}, and this program has version {}",
                                 root.version(), kVersion));
  }
  if (!root.entries() || !root.data()) throw InputError("a message is incomplete");
  if (root.entries()->size() > kMaxEntries) throw InputError("a message has too many entries");

  ByteView data(root.data()->data(), root.data()->size());
  std::vector<Item> items;
  items.reserve(root.entries()->size());
  for (const Entry* entry : *root.entries()) {
    if (entry->rank() > kMaxWireRank) {
      throw InputError(fmt::format("a tensor has rank {}", entry->rank()));
    }
    Shape shape(entry->rank());
    std::ranges::copy(Take(data, shape.size() * sizeof(int32_t)),
                      reinterpret_cast<uint8_t*>(shape.data()));
    items.push_back({entry->kind(), entry->number(), static_cast<Type>(entry->type()),
                     std::move(shape), Take(data, entry->size())});
  }
  return items;
}

}  // namespace lockstep::wire
