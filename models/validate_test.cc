// Inference and validation.
#include "models/ops/validate.h"

#include <gtest/gtest.h>

#include <cmath>

#include "base/words.h"
#include "models/ops/infer.h"
#include "models/recipe/recipe.h"

namespace lockstep {
namespace {

const CellInputs& Lstm() { return Info(Op::kLstm).cells[0]; }
const CellInputs& Backward() { return Info(Op::kBilstm).cells[1]; }
constexpr int U = kUnknown;

Model Make(const char* recipe) { return RecipeCase(ParseRecipe(recipe)).model; }
Tensor& Y(Model& model) { return model.tensors[model.outputs[0]]; }

void Reshape(Tensor* tensor, const Shape& shape) {
  tensor->shape = shape;
  tensor->data.reset();
}

TEST(Infer, Broadcasts) {
  const struct {
    Shape a, b;
    std::optional<Shape> y;
  } rows[] = {
      // The shapes of Samsung ONE's Add recipes.
      {{1, 4, 4, 3}, {1, 4, 4, 3}, Shape{1, 4, 4, 3}},
      {{1, 0, 1}, {1, 0, 1}, Shape{1, 0, 1}},
      {{4, 2, 2, 3}, {4, 2, 2, 1}, Shape{4, 2, 2, 3}},
      {{1, 2, 2, 3}, {1, 2, 2, 1}, Shape{1, 2, 2, 3}},
      {{2, 2, 3}, {2, 2, 1}, Shape{2, 2, 3}},
      {{4, 4}, {4, 1}, Shape{4, 4}},
      {{2, 2, 2, 3}, {1, 2, 2, 3}, Shape{2, 2, 2, 3}},
      {{4, 2, 3}, {1, 2, 3}, Shape{4, 2, 3}},
      {{4, 2, 3}, {4, 1, 3}, Shape{4, 2, 3}},
      {{1, 4, 4, 4}, {1, 1, 1, 4}, Shape{1, 4, 4, 4}},
      // Other ranks, empty tensors and unknown sizes.
      {{}, {}, Shape{}},
      {{}, {2, 3}, Shape{2, 3}},
      {{3, 1, 5}, {4, 1}, Shape{3, 4, 5}},
      {{0}, {1}, Shape{0}},
      {{U}, {1}, Shape{U}},
      {{U}, {7}, Shape{7}},
      {{U}, {0}, Shape{0}},
      {{U}, {U}, Shape{U}},
      {{U, U, 5}, {U, 1, 5}, Shape{U, U, 5}},
      {{U, U, U}, {64}, Shape{U, U, 64}},
      {{0}, {2}, std::nullopt},
      {{2, 3}, {2}, std::nullopt},
      {{U, 3}, {5, 4}, std::nullopt},
  };
  for (const auto& [a, b, y] : rows) {
    EXPECT_EQ(BroadcastShapes(a, b), y) << ShapeText(a) << ShapeText(b);
    EXPECT_EQ(BroadcastShapes(b, a), y) << ShapeText(b) << ShapeText(a);
  }
}

TEST(Infer, IgnoresTheStoredOutput) {
  const struct {
    const char* recipe;
    Type type;
    Shape declared, concrete;
  } rows[] = {
      // The shapes of Samsung ONE's LSTM recipes.
      {"lstm float b=3 t=1 i=2 c=4 o=4 peephole layer_norm",
       LOCKSTEP_FLOAT32,
       {3, 1, 4},
       {3, 1, 4}},
      {"lstm float b=1 t=28 i=28 c=20", LOCKSTEP_FLOAT32, {1, 28, 20}, {1, 28, 20}},
      {"lstm float b=1 t=4 i=4 c=2", LOCKSTEP_FLOAT32, {1, 4, 2}, {1, 4, 2}},
      {"lstm float b=1 t=1 i=1 c=1", LOCKSTEP_FLOAT32, {1, 1, 1}, {1, 1, 1}},
      {"lstm float b=2 t=3 i=4 c=5", LOCKSTEP_FLOAT32, {2, 3, 5}, {2, 3, 5}},
      {"lstm int8 b=2 t=?3 i=4 c=5 o=6 time_major", LOCKSTEP_INT8, {U, 2, 6}, {3, 2, 6}},
      {"lstm 16x8 b=?2 t=3 i=4 c=5", LOCKSTEP_INT16, {U, 3, 5}, {2, 3, 5}},
      {"lstm hybrid-sym b=2 t=0 i=4 c=5 diagonal", LOCKSTEP_FLOAT32, {2, 0, 5}, {2, 0, 5}},
      {"rnn hybrid-asym b=2 t=?3 i=4 c=5", LOCKSTEP_FLOAT32, {2, U, 5}, {2, 3, 5}},
      {"rnn float b=?2 t=3 i=4 c=5 time_major", LOCKSTEP_FLOAT32, {3, U, 5}, {3, 2, 5}},
      {"add uint8 a=?2x1 b=3", LOCKSTEP_UINT8, {U, 3}, {2, 3}},
  };
  for (const auto& row : rows) {
    Model model = Make(row.recipe);
    Y(model) = {.type = LOCKSTEP_INT64};
    EXPECT_EQ(InferStatic(model).at(0), (Inferred{row.type, row.declared})) << row.recipe;
    EXPECT_EQ(InferConcrete(model).at(0), (Inferred{row.type, row.concrete})) << row.recipe;
  }
  Model model = Make("rnn float b=2 t=3 i=4 c=5");
  model.Input(0)->shape = {2, 3, 5};
  EXPECT_TRUE(InferStatic(model).empty());
  model.Input(0)->signature = {2, 3, U};
  EXPECT_EQ(InferStatic(model).at(0), (Inferred{LOCKSTEP_FLOAT32, {2, 3, 5}}));
}

struct Change {
  const char* recipe;
  void (*apply)(Model&);
  const char* problem;  // part of the message, or null if the model stays valid
};

constexpr char kAdd[] = "add int8 a=2x3 b=2x3 const=b";
constexpr char kAdd16[] = "add int16 a=2x3 b=2x3";
constexpr char kShift[] = "add int16-shift a=2x3 b=2x3";
constexpr char kRnn[] = "rnn hybrid-sym b=2 t=3 i=4 c=5";
constexpr char kFloat[] = "lstm float b=2 t=3 i=4 c=5";
constexpr char kFull[] = "lstm int8 b=2 t=3 i=4 c=5 o=6 proj_bias peephole layer_norm";
constexpr char kCifg[] = "lstm float b=2 t=3 i=4 c=5 cifg peephole layer_norm";
constexpr char kHybrid[] = "lstm hybrid-asym b=2 t=3 i=4 c=5";
constexpr char k16x8[] = "lstm 16x8 b=2 t=3 i=4 c=5";

void SetScales(Model& m, float a, float b, float y) {
  m.Input(0)->scales = {a};
  m.Input(1)->scales = {b};
  Y(m).scales = {y};
}

constexpr char kTwoWay[] = "bilstm float b=2 t=3 i=4 c=5 aux aux_i=2";
constexpr char kStep[] = "lstm-step float b=2 i=4 c=5";

const Change kChanges[] = {
    {kAdd, [](Model& m) { m.inputs.push_back(0); }, "3 inputs"},
    {kAdd, [](Model& m) { m.outputs.clear(); }, "0 outputs"},
    {kAdd, [](Model& m) { m.inputs[1] = 99; }, "tensor 99"},
    {kAdd, [](Model& m) { m.inputs[1] = kAbsent; }, "b is missing"},
    {kAdd, [](Model& m) { m.outputs[0] = m.inputs[0]; }, "also the input a"},
    {kAdd, [](Model& m) { m.Input(0)->type = Type{5}; }, "a is string"},
    {kAdd, [](Model& m) { m.Input(0)->type = LOCKSTEP_UINT8; }, "one type"},
    {kAdd, [](Model& m) { m.Input(0)->shape = {2}; }, "cannot be broadcast"},
    {kAdd, [](Model& m) { m.Input(0)->shape = {-2, 3}; }, "negative"},
    {kAdd, [](Model& m) { m.Input(0)->shape = Shape(9, 1); }, "rank 9; the limit"},
    {kAdd, [](Model& m) { m.Input(0)->shape = {1 << 30, 1 << 30, 0, 3}; }, "the limit"},
    {kAdd, [](Model& m) { m.Input(0)->shape = {1 << 25, 1, 1}; }, "y has the shape"},
    {kAdd, [](Model& m) { m.Input(0)->signature = {U, 4}; }, "signature"},
    {kAdd, [](Model& m) { m.Input(1)->data->pop_back(); }, "5 bytes"},
    {kAdd, [](Model& m) { m.Input(0)->scales.clear(); }, "no scale"},
    {kAdd, [](Model& m) { m.Input(0)->scales = {0}; }, "positive"},
    {kAdd, [](Model& m) { m.Input(0)->scales = {NAN}; }, "finite"},
    {kAdd, [](Model& m) { Y(m).scales = {INFINITY}; }, "finite"},
    {kAdd, [](Model& m) { Y(m).zero_points = {128}; }, "outside the range"},
    {kAdd, [](Model& m) { Y(m).zero_points.clear(); }, "0 zero points"},
    {kAdd, [](Model& m) { Y(m).scales = {1, 1}, Y(m).zero_points = {0, 0}; }, "per-channel"},
    {kAdd, [](Model& m) { SetScales(m, 1, 1, 0x1p-19f); },
     "an output ratio that is not between 0 and 1"},
    {kAdd, [](Model& m) { SetScales(m, 1, 1, 0x1.000002p-19f); }, nullptr},
    {kAdd, [](Model& m) { Y(m).type = LOCKSTEP_FLOAT32, Y(m).shape = {}; }, nullptr},
    {kAdd16, [](Model& m) { SetScales(m, 1, 1, 0x1p-14f); },
     "an output ratio that is not between 0 and 1"},
    {kAdd16, [](Model& m) { m.Input(0)->zero_points = {1}; }, "int16 needs 0"},
    {kAdd16, [](Model& m) { Y(m).scales.clear(); }, "no scale"},
    {kShift, [](Model& m) { m.Input(0)->shape = {3}; }, "cannot broadcast"},
    {kShift, [](Model& m) { SetScales(m, 1, 2, 4); }, "one shift must be 0"},
    {kShift, [](Model& m) { SetScales(m, 1, 2, 1); }, "neither negative"},
    {kShift, [](Model& m) { SetScales(m, 1, 0x1p-20f, 1); }, nullptr},
    {kRnn, [](Model& m) { m.inputs[3] = kAbsent; }, "b is missing"},
    {kRnn, [](Model& m) { m.Input(0)->type = LOCKSTEP_INT8; }, "no variant"},
    {kRnn, [](Model& m) { m.Input(2)->type = LOCKSTEP_UINT8; }, "R is uint8"},
    {kRnn, [](Model& m) { m.Input(3)->type = LOCKSTEP_INT32; }, "b is int32"},
    {kRnn, [](Model& m) { Y(m).type = LOCKSTEP_INT32; }, "y is int32"},
    {kRnn, [](Model& m) { m.Input(4)->shape = {10}; }, "must have [2,5]"},
    {kRnn, [](Model& m) { m.Input(4)->is_variable = false; }, "must be a variable"},
    {kRnn, [](Model& m) { m.Input(4)->data = Bytes(40); }, "may not have constant data"},
    {kRnn, [](Model& m) { m.Input(0)->shape = {2, 3, 65537}; }, "the limit"},
    {kRnn, [](Model& m) { m.Input(1)->zero_points = {1000}; }, nullptr},
    {kRnn, [](Model& m) { m.Input(1)->data.reset(); }, nullptr},
    {kRnn, [](Model& m) { m.Input(0)->shape[0] = m.Input(4)->shape[0] = 0; }, nullptr},
    {kRnn,
     [](Model& m) {
       m.Input(0)->shape = {2, 1 << 11, 4};
       Reshape(m.Input(1), {1 << 12, 4}), Reshape(m.Input(2), {1 << 12, 1 << 12});
       Reshape(m.Input(3), {1 << 12}), Reshape(m.Input(4), {2, 1 << 12});
     },
     "multiplications; the limit"},
    {kFloat, [](Model& m) { m.inputs.resize(22); }, "20 or 24"},
    {kFloat, [](Model& m) { m.options.proj_clip = -1; }, "proj_clip"},
    {kFloat, [](Model& m) { m.options.cell_clip = NAN; }, "cell_clip"},
    {kFloat, [](Model& m) { m.Input(0)->shape = {6, 4}; }, "rank 3"},
    {kFloat, [](Model& m) { m.inputs[Lstm().w[0]] = kAbsent; }, "R_i is present"},
    {kFloat, [](Model& m) { m.inputs[Lstm().bias[0]] = kAbsent; }, "b_i is missing"},
    {kFloat, [](Model& m) { m.inputs[Lstm().projection_bias] = m.inputs[12]; }, "W_p is not"},
    {kFloat, [](Model& m) { m.inputs[Lstm().c] = m.inputs[Lstm().h]; }, "one tensor"},
    {kFloat, [](Model& m) { Reshape(m.Input(Lstm().r[1]), {4, 5}); }, "R_f has the shape"},
    {kFloat, [](Model& m) { m.Input(Lstm().h)->shape = {1, 5}; }, "2 x 5 elements"},
    {kFloat, [](Model& m) { m.Input(Lstm().h)->shape = {5, 1, 2}; }, nullptr},
    {kFloat, [](Model& m) { Reshape(m.Input(Lstm().r[3]), {5}); }, nullptr},
    {kFloat, [](Model& m) { m.inputs[Lstm().norm[2]] = m.inputs[1]; }, nullptr},
    {kFloat, [](Model& m) { m.options.activation = LOCKSTEP_SIGN_BIT; }, nullptr},
    {kCifg, [](Model& m) { m.inputs[Lstm().peephole[0]] = m.inputs[10]; }, nullptr},
    {kCifg, [](Model& m) { m.inputs[Lstm().norm[0]] = m.inputs[21]; }, "L_i is present"},
    {kCifg, [](Model& m) { m.inputs[Lstm().peephole[3]] = kAbsent; }, "lacks P_o"},
    {kCifg, [](Model& m) { m.inputs[Lstm().norm[2]] = kAbsent; }, "lacks L_c"},
    {kHybrid, [](Model& m) { Reshape(m.Input(Lstm().r[1]), {5}); }, "must be float32"},
    {kHybrid, [](Model& m) { m.Input(Lstm().w[1])->type = LOCKSTEP_UINT8; }, "W_f is uint8"},
    {kFull, [](Model& m) { m.inputs[16] = m.inputs[17] = kAbsent; }, "needs a projection"},
    {kFull, [](Model& m) { Reshape(m.Input(Lstm().r[1]), {5}); }, "diagonal"},
    {kFull, [](Model& m) { m.Input(10)->type = LOCKSTEP_INT8; }, "P_f is int8"},
    {kFull, [](Model& m) { m.intermediates.clear(); }, "must have 5"},
    {kFull, [](Model& m) { m.tensors[m.intermediates[0]].scales.clear(); }, "intermediate 0"},
    {kFull, [](Model& m) { m.tensors[m.intermediates[4]].scales.clear(); }, "intermediate 4"},
    {kFull, [](Model& m) { m.Input(Lstm().c)->scales = {0x1p-16f}; }, "garbage for them"},
    {kFull, [](Model& m) { m.Input(Lstm().c)->scales = {0x1p-8f}; }, "garbage for them"},
    {kFull, [](Model& m) { m.Input(Lstm().c)->scales = {0x1p-12f * 1.0008f}; }, "garbage for them"},
    {kFull, [](Model& m) { m.Input(Lstm().c)->scales = {0x1p-9f * 1.0006f}; }, nullptr},
    {kFull, [](Model& m) { m.Input(Lstm().c)->scales = {0x1p-15f / 1.0006f}; }, nullptr},
    {kFull, [](Model& m) { m.Input(Lstm().bias[1])->scales.clear(); }, nullptr},
    {kFull, [](Model& m) { m.options.activation = LOCKSTEP_RELU; }, nullptr},
    {kTwoWay, [](Model& m) { m.inputs[Backward().h] = m.inputs[35]; }, "one tensor"},
    {kTwoWay, [](Model& m) { m.outputs[1] = m.outputs[0]; }, "y and y_bw are one tensor"},
    {kTwoWay, [](Model& m) { m.inputs[Backward().aux_w[0]] = kAbsent; }, "A_i_bw is missing"},
    {kTwoWay, [](Model& m) { Reshape(m.Input(Backward().r[1]), {5}); }, "R_f_bw has the shape"},
    {kTwoWay, [](Model& m) { m.Input(39)->type = LOCKSTEP_INT8; }, "aux is int8"},
    {kTwoWay, [](Model& m) { m.Input(Backward().c)->shape = {10}; }, nullptr},
    {kStep, [](Model& m) { Reshape(m.Input(Lstm().r[1]), {5}); }, "R_f has the shape"},
    {kStep, [](Model& m) { m.inputs[Lstm().norm[2]] = m.inputs[12]; }, "lacks L_f"},
    {k16x8, [](Model& m) { m.options.activation = LOCKSTEP_RELU; }, "other than TANH"},
    {k16x8, [](Model& m) { m.inputs.resize(20); }, "20 inputs"},
    {k16x8, [](Model& m) { m.inputs[1] = m.inputs[5] = m.inputs[12] = kAbsent; }, "CIFG"},
    {k16x8, [](Model& m) { m.Input(0)->zero_points = {1}; }, "int16 needs 0"},
    {k16x8, [](Model& m) { m.Input(13)->type = LOCKSTEP_INT32; }, "must be int64"},
};

TEST(Validate, NamesEachProblem) {
  for (const Change& change : kChanges) {
    SCOPED_TRACE("row " + std::to_string(&change - kChanges));
    Model model = Make(change.recipe);
    ASSERT_EQ(Join(Validate(model), "; "), "");
    change.apply(model);
    const std::string problems = Join(Validate(model), "; ");
    if (change.problem) {
      EXPECT_NE(problems.find(change.problem), problems.npos)
          << change.problem << " in: " << problems;
    } else {
      EXPECT_EQ(problems, "");
    }
  }
}

TEST(ModeOf, TakesTheShiftPathOnlyWithTheFlagAndThreePowersOfTwo) {
  Model model = Make(kShift);
  SetScales(model, 1.0006f, 0.5f, 1);
  EXPECT_EQ(ModeOf(model), LOCKSTEP_ADD_INT16_SHIFT);
  SetScales(model, 1.0008f, 0.5f, 1);
  EXPECT_EQ(ModeOf(model), LOCKSTEP_ADD_INT16);
  SetScales(model, 1, 0.5f, 1);
  model.options.pot_scale_int16 = false;
  EXPECT_EQ(ModeOf(model), LOCKSTEP_ADD_INT16);
  EXPECT_EQ(ModeOf(Model{}), std::nullopt);
}

}  // namespace
}  // namespace lockstep
