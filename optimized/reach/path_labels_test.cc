// Runs the gate suite on a copy of the kernels that counts its lines, for lines_test.sh.
#include <gtest/gtest.h>

#include <set>

#include "conformance/cases/suites/suite.h"
#include "conformance/targets/worker/in_process.h"
#include "optimized/paths.h"
#include "optimized/ports.h"

namespace lockstep {
namespace {

std::set<std::string> LabelsOf(Mode mode) {
  namespace path = optimized::path;
  // The shift path cannot broadcast.
  if (mode == LOCKSTEP_ADD_INT16_SHIFT) return {path::kEmpty, path::kFlat};
  if (IsBinary(mode)) return {path::kEmpty, path::kFlat, path::kByRows, path::kByBlocks};
  if (IsUnary(mode)) {
    const bool has_channels =
        OpOf(mode) == Op::kQuantize || (IsConversion(mode) && TypeSize(Info(mode).values) == 1);
    return {path::kEmpty, path::kFlat, has_channels ? path::kByChannels : path::kFlat};
  }
  if (IsDense(mode) || OperatorOf(mode).single_step)
    return {path::kEmpty, path::kOneChunk, path::kBatchBlocks};
  return {path::kEmpty, path::kOneChunk, path::kStepChunks, path::kBatchBlocks};
}

TEST(GateSuite, ReachesEveryPathLabelInEveryMode) {
  const lockstep_port* port = optimized::LOCKSTEP_ISA::Port();
  ASSERT_NE(port, nullptr) << "this processor cannot run the kernels";
  const auto target = InProcessTarget(*port);
  std::set<std::string> paths[kModeCount];
  for (const Recipe& recipe : SuiteRecipes({})) {
    for (const std::string& path : target->Run(RecipeCase(recipe)).paths) {
      paths[recipe.mode].insert(path);
    }
  }
  for (const ModeInfo& info : kModes) {
    EXPECT_EQ(paths[info.mode], LabelsOf(info.mode)) << ModeName(info.mode);
  }
}

}  // namespace
}  // namespace lockstep
