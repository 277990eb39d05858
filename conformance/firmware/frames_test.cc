#include "conformance/firmware/frames.h"

#include <gtest/gtest.h>

#include <numeric>

#include "base/testing.h"
#include "conformance/firmware/numbers.h"
#include "conformance/firmware/runner/lockstep_wire.h"

namespace lockstep {
namespace {

// With every byte, so also the mark and the escape.
Frame FromDevice() {
  Frame frame = {LOCKSTEP_FRESH, 7, Bytes(std::min<size_t>(256, LOCKSTEP_PAYLOAD_BYTES))};
  std::iota(frame.payload.begin(), frame.payload.end(), 0);
  frame.payload[0] = LOCKSTEP_MARK;
  frame.payload[1] = LOCKSTEP_ESCAPE;
  return frame;
}

TEST(Frames, OneIsFoundAmongPrintsHoweverItIsCutUp) {
  Bytes line = {'b', 'o', 'o', 't'};
  std::ranges::copy(Encode(FromDevice()), std::back_inserter(line));
  FrameReader reader;
  std::vector<Frame> found;
  for (const uint8_t& byte : line)
    std::ranges::move(reader.Read({&byte, 1}), std::back_inserter(found));
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].serial, 7);
  EXPECT_EQ(found[0].payload, FromDevice().payload);
  EXPECT_EQ(reader.TakeNoise(), "boot");
}

TEST(Frames, AnyFlippedBitLosesThatFrameAlone) {
  const Bytes whole = Encode(FromDevice());
  for (size_t bit = 8; bit < 8 * (whole.size() - 1); ++bit) {
    Bytes damaged = whole;
    damaged[bit / 8] ^= 1 << bit % 8;
    FrameReader reader;
    ASSERT_TRUE(reader.Read(damaged).empty()) << bit;
    ASSERT_EQ(reader.Read(whole).size(), 1) << bit;
  }
}

TEST(Frames, AnEchoOfTheHostsOwnIsNoAnswer) {
  EXPECT_TRUE(FrameReader().Read(Encode({LOCKSTEP_HELLO, 1})).empty());
}

TEST(Numbers, ComeBackAndNeverReadPastTheEnd) {
  for (const uint32_t value : {0u, 127u, 128u, UINT32_MAX}) {
    Bytes bytes;
    AppendNumber(value, bytes);
    EXPECT_EQ(AnswerReader(bytes).Number(), value);
    bytes.pop_back();
    EXPECT_TRUE(Refuses([&] { AnswerReader(bytes).Number(); }, "ends too soon"));
  }
  EXPECT_TRUE(Refuses([] { AnswerReader(Bytes{9, 'a'}).Text(); }, "ends too soon"));
  EXPECT_TRUE(Refuses([] { AnswerReader(Bytes(6, 0xff)).Number(); }, "more than 32 bits"));
}

}  // namespace
}  // namespace lockstep
