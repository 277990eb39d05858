#include "faults/selftest/naive_tester.h"

#include <fmt/core.h>

#include <cmath>

#include "conformance/cases/suites/suite.h"
#include "models/ops/validate.h"
#include "models/recipe/generator.h"
#include "models/recipe/kind.h"

namespace lockstep::faults {
namespace {

double FixedTolerance(Mode mode) {
  if (IsHybrid(mode)) return 0.0157651;
  if (Info(mode).numerics == Numerics::kFloat || OpOf(mode) == Op::kDequantize) return 1e-5;
  return IsQuantized(mode) && !IsRecurrent(mode) ? 1 : 0;
}

}  // namespace

std::vector<CaseSource> UniformCases(size_t count, uint64_t seed) {
  Random random = Random(seed).Fork("naive");
  std::vector<CaseSource> cases;
  while (cases.size() < count) {
    Recipe recipe = RandomRecipe(Chooser::From(random), random.Pick(kModes).mode);
    for (const RecipeWord& word : KindOf(recipe).words) {
      const bool usual = word.kind == WordKind::kSize || word.kind == WordKind::kStructure ||
                         word.name == "act" || word.name == "cell_scale" || word.name == "const" ||
                         word.name == "seed";
      if (!usual) word.Reset(recipe);
    }
    cases.push_back(RecipeSource(WithoutMisfits(recipe)));
  }
  return cases;
}

std::optional<Failure> JudgeByFixedTolerance(const Case& test, const Expectation& expected,
                                             const Outcome& outcome) {
  if (outcome.ending != Ending::kCompleted) return Failure{FailureKind::kError, outcome.message};
  const double tolerance = FixedTolerance(ModeOf(test.model).value());
  for (size_t call = 0; call < expected.calls.size(); ++call) {
    for (size_t output = 0; output < expected.calls[call].outputs.size(); ++output) {
      const Array& wanted = expected.calls[call].outputs[output];
      const Array& got = outcome.calls[call].outputs[output];
      for (int64_t i = 0, count = got == wanted ? 0 : wanted.size(); i < count; ++i) {
        const bool right = tolerance == 0 ? got.GetInteger(i) == wanted.GetInteger(i)
                                          : std::fabs(got.Get(i) - wanted.Get(i)) <= tolerance;
        if (right) continue;
        return Failure{FailureKind::kValue, fmt::format("element {}: got {}, expected {}", i,
                                                        got.ElementText(i), wanted.ElementText(i))};
      }
    }
  }
  return std::nullopt;
}

}  // namespace lockstep::faults
