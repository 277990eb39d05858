// Runs the gate suite on a copy of the AVX2 kernels that counts its lines, for reach_test.sh.
#include <gtest/gtest.h>

#include <set>
#include <span>

#include "conformance/suites/suite.h"
#include "conformance/worker/in_process.h"
#include "optimized/paths.h"
#include "optimized/ports.h"

namespace lockstep {
namespace {

TEST(GateSuite, ReachesEveryPathLabelInEveryMode) {
  const lockstep_port* port = optimized::Avx2Port();
  ASSERT_NE(port, nullptr) << "this test needs a processor with AVX2";
  const auto target = InProcessTarget(*port);
  std::set<std::string> paths[kModeCount];
  for (const Recipe& recipe : SuiteRecipes({})) {
    for (const std::string& path : target->Run(RecipeCase(recipe)).paths) {
      paths[recipe.mode].insert(path);
    }
  }

  namespace path = optimized::path;
  using Labels = std::span<const char* const>;
  for (const ModeInfo& info : kModes) {
    const auto labels = info.op == Op::kAdd ? Labels(path::kOfAdd) : Labels(path::kOfSequence);
    std::set<std::string> expected(labels.begin(), labels.end());
    // The shift path cannot broadcast.
    if (info.mode == LOCKSTEP_ADD_INT16_SHIFT) expected = {path::kEmpty, path::kFlat};
    EXPECT_EQ(paths[info.mode], expected) << ModeName(info.mode);
  }
}

}  // namespace
}  // namespace lockstep
