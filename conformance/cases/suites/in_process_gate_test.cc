// The gate on the AVX2 kernels without the command line, which is slow to build for the sanitizers.
#include <gtest/gtest.h>

#include "conformance/cases/suites/suite.h"
#include "conformance/judge/judge.h"
#include "conformance/judge/target_record.h"
#include "conformance/targets/worker/in_process.h"
#include "optimized/ports.h"

namespace lockstep {
namespace {

TEST(Gate, EveryThirdCasePassesOnAvx2) {
  ASSERT_NE(optimized::avx2::Port(), nullptr) << "this test needs a processor with AVX2";
  const std::unique_ptr<Target> target = InProcessTarget(*optimized::avx2::Port());
  Follow({}, *target);
  const std::vector<Recipe> recipes = SuiteRecipes({});
  int passed = 0;
  for (size_t index = 0; index < recipes.size(); index += 3) {
    const Case test = RecipeCase(recipes[index]);
    const Verdict verdict = Judge(test, Expect(test, {}), target->Run(test), {});
    ASSERT_FALSE(verdict.failure) << test.name << ": " << verdict.failure->message;
    passed += verdict.status == Status::kPass;
  }
  EXPECT_GT(passed, 5000);
}

}  // namespace
}  // namespace lockstep
