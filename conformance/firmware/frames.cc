#include "conformance/firmware/frames.h"

#include <optional>
#include <utility>

#include "conformance/firmware/runner/lockstep_wire.h"

namespace lockstep {
namespace {

constexpr size_t kHeadBytes = 2, kCrcBytes = 4;
constexpr size_t kMaxEncodedBytes = 2 * (kHeadBytes + LOCKSTEP_PAYLOAD_BYTES + kCrcBytes);
constexpr size_t kNoiseTailBytes = 2000;

uint32_t Crc(const Bytes& bytes) {
  uint32_t crc = 0;
  for (const uint8_t byte : bytes) crc = lockstep_crc(crc, byte);
  return crc;
}

std::optional<Frame> Decode(const Bytes& encoded) {
  Bytes bytes;
  bool escaped = false;
  for (const uint8_t byte : encoded) {
    if (byte != LOCKSTEP_ESCAPE) bytes.push_back(escaped ? ~byte : byte);
    escaped = byte == LOCKSTEP_ESCAPE;
  }
  if (bytes.size() < kHeadBytes + kCrcBytes || Crc(bytes) != LOCKSTEP_CRC_OF_A_FRAME)
    return std::nullopt;
  return Frame{bytes[0], bytes[1], Bytes(bytes.begin() + kHeadBytes, bytes.end() - kCrcBytes)};
}

}  // namespace

Bytes Encode(const Frame& frame) {
  Bytes bytes = {frame.kind, frame.serial};
  bytes.insert(bytes.end(), frame.payload.begin(), frame.payload.end());
  const uint32_t crc = Crc(bytes);
  for (size_t at = 0; at < kCrcBytes; ++at) bytes.push_back(static_cast<uint8_t>(crc >> 8 * at));
  Bytes encoded = {LOCKSTEP_MARK};
  for (const uint8_t byte : bytes) {
    const bool special = byte == LOCKSTEP_MARK || byte == LOCKSTEP_ESCAPE;
    if (special) encoded.push_back(LOCKSTEP_ESCAPE);
    encoded.push_back(special ? ~byte : byte);
  }
  encoded.push_back(LOCKSTEP_MARK);
  return encoded;
}

std::vector<Frame> FrameReader::Read(std::span<const uint8_t> bytes) {
  std::vector<Frame> frames;
  for (const uint8_t byte : bytes) {
    if (byte != LOCKSTEP_MARK) unfinished_.push_back(byte);
    if (byte != LOCKSTEP_MARK && unfinished_.size() <= kMaxEncodedBytes) continue;
    std::optional<Frame> frame = Decode(unfinished_);
    if (!frame) noise_.append(unfinished_.begin(), unfinished_.end());
    // A line that echoes brings back the host's own frames.
    if (frame && frame->kind >= LOCKSTEP_FRESH) frames.push_back(std::move(*frame));
    unfinished_.clear();
  }
  if (noise_.size() > kNoiseTailBytes) noise_.replace(0, noise_.size() - kNoiseTailBytes, "...");
  return frames;
}

std::string FrameReader::TakeNoise() {
  noise_.append(unfinished_.begin(), unfinished_.end());
  unfinished_.clear();
  return std::exchange(noise_, {});
}

}  // namespace lockstep
