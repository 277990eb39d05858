// RC_PARAMS in .bazelrc sets the seed, and the number of cases per property and mode.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "conformance/judge/add_allowance.h"
#include "conformance/judge/case_bounds.h"
#include "conformance/judge/integer_step_bounds.h"
#include "conformance/judge/judge.h"
#include "conformance/judge/leeway.h"
#include "conformance/judge/profile_file.h"
#include "conformance/targets/registry.h"
#include "conformance/targets/worker/in_process.h"
#include "fuzz/properties/rewrites.h"
#include "models/formats/npy.h"
#include "models/formats/tflite_reader.h"
#include "models/formats/tflite_writer.h"
#include "models/ops/axes.h"
#include "models/ops/validate.h"
#include "models/ops/view.h"
#include "models/recipe/generator.h"
#include "models/recipe/rules.h"

namespace lockstep {
namespace {

// The reference first, then the workers that WORKERS lists, one command to a line.
const std::vector<std::unique_ptr<Target>>& Targets() {
  static const auto targets = [] {
    std::vector<std::unique_ptr<Target>> opened;
    opened.push_back(InProcessTarget(*reference::Port()));
    std::istringstream commands(std::getenv("WORKERS"));
    for (std::string command; std::getline(commands, command);) {
      opened.push_back(OpenTarget("exec:" + command, {}));
    }
    return opened;
  }();
  return targets;
}

int Between(int low, int high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

Case Logged(const Recipe& recipe) {
  RC_LOG() << "recipe: " << RecipeText(recipe) << '\n';
  RC_ASSERT(RecipeProblem(recipe).empty());
  return RecipeCase(recipe);
}

// Holds for recipes of each of the operators' modes.
void Check(bool (*is_for)(Op), const std::function<void(Recipe)>& property) {
  for (const ModeInfo& info : kModes) {
    if (!is_for(info.op)) continue;
    EXPECT_TRUE(rc::check(ModeName(info.mode), [&] {
      property(RandomRecipe({Between}, info.mode, 10 * kDefaultWork));
    }));
  }
}
constexpr auto kSteps = [](Op op) { return Info(op).single_step; };
constexpr auto kSequences = [](Op op) { return HasState(op) && !kSteps(op); };
constexpr auto kTwoWay = [](Op op) { return Info(op).is_bidirectional(); };
constexpr auto kAll = [](Op) { return true; };

Outcome RunToEnd(Target& target, const Case& test) {
  Outcome outcome = target.Run(test);
  if (outcome.ending != Ending::kCompleted) RC_FAIL(target.info().name + ": " + outcome.message);
  return outcome;
}

void AssertRight(const Target& target, const Case& test, const Outcome& outcome) {
  const Profile profile = {.flush_subnormals = target.info().profile == "armv7",
                           .full_weight_range = true};
  const Verdict verdict = Judge(test, Expect(test, {}), outcome, profile);
  if (verdict.failure) RC_FAIL(target.info().name + ": " + verdict.failure->message);
}

// On every target, the rewritten case gives the bits that the first one predicts. Only a vector
// kernel's float sums may then take another order, so there the prediction need only be right.
void AssertRewriteHolds(Recipe recipe,
                        const std::function<Rewritten(const Case&, const CallResult&)>& rewrite) {
  recipe.calls = {Between(0, 1) ? CallKind::kWarm : CallKind::kRun};
  recipe.layer.flat_state = false;
  if (recipe.values == ValuePattern::kNonFinite) recipe.values = ValuePattern::kUniform;
  const Case test = Logged(WithoutMisfits(recipe));
  for (const auto& target : Targets()) {
    const auto [other, predicted] = rewrite(test, RunToEnd(*target, test).calls.at(0));
    RC_ASSERT(Validate(other.model).empty());
    const Outcome outcome = RunToEnd(*target, other);
    const bool may_reorder =
        target != Targets()[0] && CriterionOf(recipe.mode) == Criterion::kByBounds;
    if (may_reorder) {
      AssertRight(*target, other, {.calls = predicted});
      AssertRight(*target, other, outcome);
    } else if (outcome.calls[0].outputs != predicted[0].outputs ||
               outcome.calls.back() != predicted.back()) {
      RC_FAIL(target->info().name + " gives other bits");
    }
  }
}

TEST(Property, OptimizedKernelsAgreeWithTheReference) {
  ASSERT_GT(Targets().size(), 1);
  Check(kAll, [](const Recipe& recipe) {
    const Case test = Logged(recipe);
    for (const auto& target : Targets()) AssertRight(*target, test, RunToEnd(*target, test));
  });
}

// Returns how many of the case's bounds are NaN or empty. A float step starts from the reference's
// output, as in the judge, or else from its own bound, as in an export.
int BrokenBounds(const Case& test, const Profile& profile, Basis basis, bool anchored) {
  int broken = 0;
  const auto note = [&](Interval bound) {
    broken += !(bound.low <= bound.high && bound.noise >= 0 && std::isfinite(bound.noise));
  };
  const Expectation expected = Expect(test, profile.arithmetic);
  const Case& loaded = expected.loaded ? *expected.loaded : test;
  CaseBounds walker(loaded.model, profile, basis);
  Instance instance(loaded.model);
  for (size_t call = 0; call < expected.calls.size(); ++call) {
    const std::vector<Array>& outputs = expected.calls[call].outputs;
    instance.Apply(loaded.calls[call]);
    const lockstep_op& op = PartsOf(instance.View()).front();
    switch (CriterionOf(op.mode)) {
      case Criterion::kByElement: {
        if (Leeway::IsFor(op.mode)) {
          const Leeway leeway(loaded, profile);
          for (int index = 0; index < outputs[0].size(); ++index) {
            if (!expected.undefined_steps.Has(static_cast<int>(call), {.row = index}))
              note(leeway.At(static_cast<int>(call), index).range.value_or(Interval()));
          }
          break;
        }
        const AddAllowance allowance(op, profile);
        for (int index = 0; AddAllowance::Applies(op.mode, profile) && index < op.add.y.count;
             ++index)
          note(allowance.At(index, outputs[0].Get(index)).range.value_or(Interval()));
        break;
      }
      case Criterion::kByStep: {
        const IntegerStepBounds bounds(op, profile, /*allowing=*/anchored);
        Intervals c(op.sequence.cells);
        for (int row = 0; row < op.sequence.batch * op.sequence.steps; ++row) {
          std::ranges::for_each(bounds.Step(row, Codes(op.sequence.h, 0, op.sequence.outputs), c),
                                note);
          std::ranges::for_each(c, note);
        }
        break;
      }
      case Criterion::kByBounds:
        walker.Apply(loaded.calls[call]);
        walker.Walk([&](const CaseBounds::Element& element, Interval bound) {
          note(bound);
          const double y = outputs[element.output].Get(element.index);
          return anchored && std::isfinite(y) ? Interval::Exactly(y) : bound;
        });
        for (const Intervals& state : walker.states) std::ranges::for_each(state, note);
    }
  }
  return broken;
}

TEST(Property, NoBoundIsNanOrEmpty) {
  std::vector<Profile> profiles = BuiltInProfiles("conformance/judge");
  profiles.push_back({.float_bits = 8, .activation_error = 0.1});
  Check(kAll, [&](Recipe recipe) {
    // Deviations need many steps to run away.
    if (kSequences(OpOf(recipe.mode)) && Between(0, 3) == 0) recipe.layer.steps.size = 60;
    const Case test = Logged(recipe);
    const Profile& profile = profiles[Between(0, static_cast<int>(profiles.size()) - 1)];
    const bool anchored = Between(0, 1);
    RC_ASSERT(BrokenBounds(test, profile, Basis::kWorstCase, anchored) == 0);
    RC_ASSERT(BrokenBounds(test, {}, Basis::kStatistical, anchored) == 0);
  });
  const Case runaway = RecipeCase(ParseRecipe(
      "lstm float b=1 t=44 i=1 c=21 o=2 peephole act=none values=latch weights=bell seed=1"));
  EXPECT_EQ(BrokenBounds(runaway, {}, Basis::kStatistical, true), 0);
  EXPECT_GT(BrokenBounds(runaway, {.as_in_edition_3 = true}, Basis::kStatistical, true), 0);
}

TEST(Property, ASequenceInPiecesEqualsTheWhole) {
  Check([](Op op) { return kSequences(op) && !kTwoWay(op); },
        [](Recipe recipe) {
          recipe.layer.steps = {.size = std::max(recipe.layer.steps.size, 1) + 1, .unknown = true};
          const int split = Between(1, recipe.layer.steps.size - 1);
          AssertRewriteHolds(recipe, [&](const Case& test, const CallResult& result) {
            return InPieces(test, result, split);
          });
        });
}

TEST(Property, TheTwoLayoutsAgree) {
  Check(kSequences, [](const Recipe& recipe) { AssertRewriteHolds(recipe, InOtherLayout); });
}

TEST(Property, BatchRowsAreIndependent) {
  Check(HasState, [](Recipe recipe) {
    const int row = Between(0, recipe.layer.batch.size++);
    AssertRewriteHolds(recipe, [&](const Case& test, const CallResult& result) {
      return OneRow(test, result, row);
    });
  });
}

TEST(Property, ABidirectionalLayerEqualsTwoUnidirectionalOnes) {
  Check(kTwoWay, [](Recipe recipe) {
    recipe.layer.aux_inputs = 0;  // a unidirectional one has no such weights
    for (const int direction : {0, 1}) {
      AssertRewriteHolds(recipe, [&](const Case& test, const CallResult& result) {
        return OneDirection(test, result, direction);
      });
    }
  });
}

TEST(Property, ASingleStepEqualsASequenceOfOne) {
  Check(kSteps, [](const Recipe& recipe) { AssertRewriteHolds(recipe, AsSequence); });
}

TEST(Property, ABroadcastEqualsItsExpandedForm) {
  Check([](Op op) { return Info(op).kind == OperatorKind::kBinary; },
        [](const Recipe& recipe) { AssertRewriteHolds(recipe, Expanded); });
}

// Each half of the axis by itself gives a half of the results, with the same bits.
TEST(Property, RowsAndChannelsAreIndependent) {
  Check(
      [](Op op) {
        return Info(op).kind == OperatorKind::kDense || Info(op).kind == OperatorKind::kUnary;
      },
      [](Recipe recipe) {
        recipe.calls = {CallKind::kRun};
        recipe.dense.folded = false;
        const Case test = Logged(recipe);
        const int size = AxisSize(test, '0');
        if (size < 2) return;
        const int split = Between(1, size - 1);
        for (const auto& target : Targets()) {
          Bytes joined;
          for (const auto& [first, end] : {std::pair(0, split), {split, size}}) {
            const Bytes part =
                RunToEnd(*target, CutAxis(test, '0', first, end)).calls.at(0).outputs[0].bytes;
            joined.insert(joined.end(), part.begin(), part.end());
          }
          RC_ASSERT(joined == RunToEnd(*target, test).calls.at(0).outputs[0].bytes);
        }
      });
}

// From the recipe's words alone, since the kernels size their outputs by the inference.
Shape FirstOutputShape(const Recipe& recipe) {
  if (IsDense(recipe.mode)) {
    Shape shape = SizesOf(recipe.dense.rows);
    if (!recipe.dense.keep_num_dims) shape = {static_cast<int32_t>(ElementCount(shape))};
    shape.push_back(recipe.layer.cells);
    return shape;
  }
  if (IsRecurrent(recipe.mode)) {
    int width = recipe.layer.outputs > 0 ? recipe.layer.outputs : recipe.layer.cells;
    if (recipe.layer.merge_outputs)
      width += recipe.layer.backward_cells > 0 ? recipe.layer.backward_cells : width;
    if (kSteps(OpOf(recipe.mode))) return {recipe.layer.batch.size, width};
    return recipe.layer.time_major ? Shape{recipe.layer.steps.size, recipe.layer.batch.size, width}
                                   : Shape{recipe.layer.batch.size, recipe.layer.steps.size, width};
  }
  Shape longer = SizesOf(recipe.binary.a),
        shorter = SizesOf(recipe.binary.same ? recipe.binary.a : recipe.binary.b);
  if (longer.size() < shorter.size()) std::swap(longer, shorter);
  std::transform(shorter.rbegin(), shorter.rend(), longer.rbegin(), longer.rbegin(),
                 [](int one, int other) { return one == 1 ? other : one; });
  return longer;
}

TEST(Property, InferredShapesEqualRealOnes) {
  Check(kAll, [](const Recipe& recipe) {
    const Case test = Logged(recipe);
    RC_ASSERT(InferConcrete(test.model).at(0).shape == FirstOutputShape(recipe));
    const Inferred inferred = InferStatic(test.model).at(0);
    for (const CallResult& call : RunToEnd(*Targets()[0], test).calls) {
      RC_ASSERT(call.outputs[0].type == inferred.type);
      RC_ASSERT(std::ranges::equal(inferred.shape, call.outputs[0].shape, [](int said, int real) {
        return said == real || said == kUnknown;
      }));
    }
  });
}

TEST(Property, RecipesAndFilesRoundTrip) {
  Check(kAll, [](const Recipe& recipe) {
    const Case test = Logged(recipe);
    RC_ASSERT(ParseRecipe(test.name) == recipe);
    for (const FileFormat format : {FileFormat::kTflite, FileFormat::kCircle}) {
      RC_ASSERT(ReadSingleOperator(WriteModel(test.model, format)) == test.model);
    }
    for (const Write& write : test.calls[0].writes) {
      RC_ASSERT(DecodeNpy(EncodeNpy(write.value)) == write.value);
    }
  });
}

}  // namespace
}  // namespace lockstep
