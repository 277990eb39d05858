#include "tools/bench/table.h"

#include <gtest/gtest.h>

namespace lockstep::bench {
namespace {

Measurement Measured(const std::string& family, std::vector<Timing> timings) {
  return {.workload = {.name = family + "/shape", .family = family}, .timings = std::move(timings)};
}

TEST(Speed, IsAgainstTheFastestPeerThatRan) {
  EXPECT_EQ(Speed(Measured("f", {{"eigen", false, 1},
                                 {"avx2", false, 10},
                                 {"litert", true, 50},
                                 {"litert-xnnpack", true, std::nullopt},
                                 {"onnxruntime", true, 20}})),
            2);
}

TEST(Speed, IsAgainstTheFastestOtherTargetWithoutPeers) {
  EXPECT_EQ(
      Speed(Measured("f", {{"reference", false, 90}, {"eigen", false, 30}, {"avx2", false, 10}})),
      3);
}

TEST(Speed, NeedsTwoTimes) {
  EXPECT_FALSE(Speed(Measured("f", {{"avx2", false, 10}})));
  EXPECT_FALSE(Speed(Measured("f", {{"avx2", false, std::nullopt}, {"litert", true, 5}})));
}

TEST(Timing, HasNoTimeWhenTheOverheadIsNearlyAllOfIt) {
  const auto net = [](double gross, double overhead) {
    Timing timing;
    timing.Record(gross, overhead);
    return timing.nanoseconds;
  };
  EXPECT_EQ(net(3, 0), 3);
  EXPECT_EQ(net(800, 500), 300);
  EXPECT_FALSE(net(505, 500));
  EXPECT_FALSE(net(495, 500));
}

TEST(Table, ShowsNoShareOfALimitThatWasBeaten) {
  Measurement measurement = Measured("f", {{"avx2", false, 10}});
  const Table table({.targets = {"avx2"}}, {&measurement.workload, 1});
  measurement.roofline = {9, "memory"};
  EXPECT_TRUE(table.Row(measurement).ends_with(" 90% memory\n"));
  measurement.roofline = {11, "memory"};
  EXPECT_TRUE(table.Row(measurement).ends_with(" not found\n"));
}

TEST(FamilySpeeds, GivesTheGeometricMeanAndTheWorst) {
  const std::vector<Measurement> measurements = {
      Measured("f", {{"avx2", false, 10}, {"litert", true, 80}}),
      Measured("f", {{"avx2", false, 10}, {"litert", true, 5}}),
      Measured("g", {{"avx2", false, 10}, {"litert", true, 30}})};
  const std::vector<FamilySpeed> speeds = FamilySpeeds(measurements);
  ASSERT_EQ(speeds.size(), 2u);
  EXPECT_DOUBLE_EQ(speeds[0].geometric_mean, 2);
  EXPECT_DOUBLE_EQ(speeds[0].worst, 0.5);
  EXPECT_EQ(speeds[1].shapes, 1);
}

}  // namespace
}  // namespace lockstep::bench
