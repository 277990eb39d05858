#include <gtest/gtest.h>

#include "base/testing.h"
#include "conformance/targets/litert_build.h"
#include "conformance/targets/process.h"
#include "conformance/targets/registry.h"

namespace lockstep {
namespace {

CommandLine Shell(const char* script) { return {{"sh", "-c", script}}; }

TEST(Process, TakesMoreThanAPipeHoldsInBothDirections) {
  const Bytes input(1 << 20, 'x');
  EXPECT_EQ(OutputOf("head", Shell("head -c 1048576"), 60, input), std::string(input.size(), 'x'));
}

TEST(Process, AFailureNamesTheStatusAndTheLastWords) {
  const auto fail = [] { OutputOf("it", Shell("echo why >&2; exit 3"), 60); };
  EXPECT_TRUE(Refuses(fail, "status 3"));
  EXPECT_TRUE(Refuses(fail, "why"));
  EXPECT_TRUE(Refuses([] { Process({{"no-such-program"}}); }, "no-such-program"));
}

TEST(Process, AKillIsToldFromACrash) {
  EXPECT_TRUE(WasEndedFromOutside(Process(Shell("kill -KILL $$")).Finish(After(60))));
  const std::string crash = Process(Shell("kill -SEGV $$")).Finish(After(60));
  EXPECT_NE(crash.find("SIGSEGV"), crash.npos);
  EXPECT_FALSE(WasEndedFromOutside(crash));
}

TEST(Process, AWaitEndsAtItsDeadlineOrOnRequest) {
  Process silent({{"cat"}});
  std::span<const uint8_t> input;
  Bytes output;
  EXPECT_EQ(silent.Pump(input, output, After(0)), Process::Event::kTimedOut);
  EXPECT_EQ(silent.Pump(input, output, After(60), [] { return true; }), Process::Event::kStopped);
}

TEST(LiteRtBuild, ItsProfileFollowsItsProcessorAndInterface) {
  const auto profile_of = [](Identity identity) {
    TargetInfo info = {.profile = "its own", .identity = std::move(identity)};
    SetTermsOfBuild(info, "share");
    return info.profile;
  };
  EXPECT_EQ(profile_of({{"machine", "x86_64"}}), "its own");
  EXPECT_EQ(profile_of({{kBuildOfKey, "litert"}, {"machine", "x86_64"}}), "litert-x86");
  EXPECT_EQ(profile_of({{kBuildOfKey, "litert"}, {"machine", "armv7l"}, {kCApiKey, "yes"}}),
            "tflite-neon");
  EXPECT_EQ(profile_of({{kBuildOfKey, "litert-xnnpack"}, {"machine", "aarch64"}}), "xnnpack-neon");
  EXPECT_EQ(profile_of({{kBuildOfKey, "litert-xnnpack"}, {"delegate", "npu.so"}}), "litert");
}

TEST(Registry, SaysWhatIsWrongWithAName) {
  EXPECT_TRUE(Refuses([] { OpenTarget("avx3", {}); }, "unknown target avx3; the targets are avx2"));
  EXPECT_TRUE(Refuses([] { OpenTarget("PORT:", {}); }, "port: needs a LIBRARY"));
  EXPECT_TRUE(Refuses([] { OpenTarget("avx2", {.reset_command = "true"}); }, "is for serial:"));
}

}  // namespace
}  // namespace lockstep
