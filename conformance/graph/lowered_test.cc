// The graphs that recipes make, run by the reference kernels one operator after the other.
#include "models/lowered/lowered.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "conformance/graph/judge_generated.h"
#include "conformance/graph/operator_case.h"
#include "conformance/judge/judge.h"
#include "conformance/judge/profile_file.h"
#include "models/graph/exact_nodes.h"
#include "models/recipe/generator.h"
#include "models/recipe/graph_modes.h"

namespace lockstep {
namespace {

GraphOutcome RunByReference(const GraphJob& job, const reference::Arithmetic& arithmetic = {}) {
  const Graph graph =
      ReadGraph(std::make_shared<const ModelFile>("", Bytes(job.file.begin(), job.file.end())));
  const FlatGraph flat = Flatten(graph, job.stream, /*oracle=*/nullptr);
  StreamValues frames;
  GraphOutcome outcome;
  for (int frame = 0; frame < job.stream.frames; ++frame) {
    frames.push_back(flat.Start(frame, frame > 0 ? &frames.back() : nullptr));
    for (int position = 0; const Node& node : flat.main().nodes) {
      const Execution now = {frame, position++};
      std::vector<SharedArray> results =
          Compute(node, flat.main(), OperandsOf(node, frames.back()));
      if (results.empty())
        results = {Shared(Expect(CaseOf(flat, {&now, 1}, frames), arithmetic).calls[0].outputs[0])};
      for (size_t i = 0; i < results.size(); ++i) frames.back()[node.outputs[i]] = results[i];
    }
    std::vector<SharedArray>& outputs = outcome.frames.emplace_back();
    for (const int output : flat.outputs) outputs.push_back(frames.back()[output]);
  }
  return outcome;
}

// By call, step, row and element.
using Sequence = std::vector<double>;

// In real values.
Sequence OutputsOf(const Recipe& recipe) {
  const GraphCase test = GraphCaseOf(recipe);
  const Subgraph main = ReadGraph(test.file).main();
  const Tensor& tensor = main.tensors[main.outputs[0]];
  Sequence all;
  for (const std::vector<SharedArray>& frame : RunByReference(UntouchedJob(test)).frames) {
    const Array& y = *frame[0];
    const bool by_rows = recipe.graph.form != LayerForm::kStep && !recipe.graph.last_only &&
                         !recipe.layer.time_major;
    const int64_t width = y.shape.back(), rows = y.size() / width, batch = recipe.layer.batch.size;
    for (int64_t i = 0; i < y.size(); ++i) {
      const int64_t row = i / width,
                    stored = by_rows ? row % batch * (rows / batch) + row / batch : row;
      const double value = y.Get(stored * width + i % width);
      all.push_back(IsFloat(y.type)
                        ? value
                        : (value - static_cast<double>(tensor.zero_point())) * tensor.scale());
    }
  }
  return all;
}

Array Backwards(const Array& a) {
  Array reversed = {a.type, a.shape};
  const int64_t size = std::ssize(a.bytes) / a.shape[0];
  for (auto end = a.bytes.end(); end != a.bytes.begin(); end -= size)
    reversed.bytes.insert(reversed.bytes.end(), end - size, end);
  return reversed;
}

// Each call's y, by the equations of docs/operators.md.
std::vector<Array> GruOutputs(const Case& twin, bool reset_before) {
  const CellInputs& cell = Info(twin.model.op).cells[0];
  const auto at = [&](int position, int index) {
    const Tensor& tensor = *twin.model.Input(position);
    return reinterpret_cast<const float*>(tensor.data->data())[index];
  };
  const int cells = twin.model.Input(cell.w[0])->shape[0];
  const auto dot = [&](int matrix, int j, std::span<const float> v) {
    double sum = 0;
    for (int k = 0; k < std::ssize(v); ++k)
      sum += at(matrix, j * static_cast<int>(v.size()) + k) * v[k];
    return sum;
  };
  std::vector<Array> outputs;
  Array state = Array::Zeros(LOCKSTEP_FLOAT32, twin.model.Input(cell.h)->shape);
  for (const Call& call : twin.calls) {
    if (call.reset) std::ranges::fill(state.bytes, 0);
    if (call.writes.size() > 1) state = call.writes[1].value;
    const Array& x = call.writes[0].value;
    Array& y = outputs.emplace_back(Array::Zeros(x.type, {x.shape[0], x.shape[1], cells}));
    for (int row = 0; row < x.shape[0] * x.shape[1]; ++row) {
      const std::span h = state.As<float>().subspan(row % x.shape[1] * cells, cells);
      const auto of_x = [&](int gate, int j) {
        return dot(cell.w[gate], j, x.As<float>().subspan(row * x.shape[2], x.shape[2])) +
               at(cell.bias[gate], j);
      };
      const auto of_h = [&](int gate, int j) {
        return dot(cell.r[gate], j, h) +
               (reset_before ? 0 : at(cell.peephole[gate == 2 ? 3 : gate], j));
      };
      const auto gate = [&](int which, int j) {
        return 1 / (1 + std::exp(-of_x(which, j) - of_h(which, j)));
      };
      std::vector<float> reset_h;
      for (int j = 0; j < cells; ++j) reset_h.push_back(static_cast<float>(gate(1, j) * h[j]));
      for (int j = 0; j < cells; ++j) {
        const double n = std::tanh(
            of_x(2, j) + (reset_before ? dot(cell.r[2], j, reset_h) : gate(1, j) * of_h(2, j)));
        y.Set(row * cells + j, gate(0, j) * h[j] + (1 - gate(0, j)) * n);
      }
      std::ranges::copy(y.As<float>().subspan(row * cells, cells), h.begin());
    }
  }
  return outputs;
}

// Each call's y of one direction, in the order of its steps.
std::vector<Array> FusedOutputs(const Recipe& recipe, int part, bool backward) {
  Case twin = RecipeCase(FusedTwin(recipe, part));
  const Case first = RecipeCase(FusedTwin(recipe, 0));
  for (size_t index = 0; index < twin.calls.size(); ++index) {
    Call& call = twin.calls[index];
    const Array& x = first.calls[index].writes[0].value;
    const bool resets = recipe.calls[index] == CallKind::kReset;
    if (resets) call.writes = twin.calls[0].writes;
    call.reset = resets || recipe.graph.state == StateForm::kZero;
    call.writes[0].value = backward ? Backwards(x) : x;
  }
  if (recipe.graph.cell == GraphCell::kGru) return GruOutputs(twin, recipe.graph.reset_before);
  std::vector<Array> outputs;
  for (const CallResult& call : Expect(twin, {}).calls) outputs.push_back(call.outputs[0]);
  return outputs;
}

Sequence ExpectedOf(const Recipe& recipe) {
  std::vector<std::vector<Array>> parts;
  const LayerDirection direction = recipe.graph.direction;
  for (int part = 0; part < (direction == LayerDirection::kBoth ? 2 : 1); ++part) {
    const bool backward = part == 1 || direction == LayerDirection::kBackward;
    for (Array& y : parts.emplace_back(FusedOutputs(recipe, part, backward)))
      y = backward && !recipe.graph.last_only ? Backwards(y) : y;
  }
  const int steps = recipe.layer.steps.size, batch = recipe.layer.batch.size,
            width = parts[0][0].shape[2];
  Sequence all;
  for (size_t call = 0; call < recipe.calls.size(); ++call) {
    for (int row = recipe.graph.last_only ? (steps - 1) * batch : 0; row < steps * batch; ++row) {
      for (const std::vector<Array>& part : parts)
        std::ranges::copy(part[call].As<float>().subspan(row * width, width),
                          std::back_inserter(all));
    }
  }
  return all;
}

// The root of the mean square.
double Distance(const Sequence& a, const Sequence& b) {
  if (a.size() != b.size()) return INFINITY;
  double squares = 0;
  for (size_t i = 0; i < a.size(); ++i) squares += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(squares / static_cast<double>(a.size()));
}

template <typename Check>
void ForRandomGraphs(int count, Check check) {
  Random random(28);
  for (int mode = kModeCount; mode < kAllModeCount; ++mode) {
    for (int drawn = 0; drawn < count; ++drawn) {
      const Recipe recipe =
          RandomRecipe(Chooser::From(random), RecipeOfMode(mode), kWorkOfGraph * kDefaultWork);
      SCOPED_TRACE(RecipeText(recipe));
      check(recipe);
    }
  }
}

TEST(Lowered, AFloatLayerComputesWhatTheFusedOneOrTheEquationsDo) {
  ForRandomGraphs(150, [](const Recipe& recipe) {
    if (recipe.mode != LOCKSTEP_FC_FLOAT || recipe.graph.cell == GraphCell::kMotif) return;
    EXPECT_LT(Distance(OutputsOf(recipe), ExpectedOf(recipe)), 1e-4);
  });
}

// Otherwise its ranges would be so far off that a wrong value could hide in them.
TEST(Lowered, AQuantizedLayerStaysNearTheFloatOne) {
  std::vector<double> distances;
  ForRandomGraphs(20, [&](Recipe recipe) {
    if (recipe.graph.cell == GraphCell::kMotif || !IsQuantized(recipe.mode)) return;
    recipe.values = {}, recipe.zeros = {}, recipe.weights = {};
    distances.push_back(Distance(OutputsOf(recipe), ExpectedOf(recipe)));
  });
  // The ranges are estimates, so a state outgrows one now and then.
  std::ranges::sort(distances);
  EXPECT_LT(distances[distances.size() * 95 / 100], 0.05);
}

TEST(Lowered, EachIsValidAndPassesOnTheReference) {
  const TargetRecord record({.scope = std::string(kEveryOperator.data()) + "; graph"});
  int passes = 0, all = 0;
  ForRandomGraphs(20, [&](Recipe recipe) {
    recipe.file_style = static_cast<FileStyle>(all++ % std::size(kFileStyleNames));
    EXPECT_EQ(ParseRecipe(RecipeText(recipe)), recipe);
    const Verdict verdict = JudgeGenerated(GraphCaseOf(recipe), record,
                                           [](const GraphJob& job) { return RunByReference(job); });
    EXPECT_TRUE(verdict.status == Status::kPass || verdict.status == Status::kInconclusive)
        << verdict.note;
    passes += verdict.status == Status::kPass;
  });
  EXPECT_GT(passes, all * 0.97);
}

TEST(Lowered, AHundredStepsAreJudgedTightlyWithNoTap) {
  for (const auto& [profile, nudge] : {std::pair("litert", 1e-4f), {"float16", 0.04f}}) {
    const TargetRecord record({.scope = std::string(kEveryOperator.data()) + "; graph"},
                              LoadProfile(profile, "conformance/judge"));
    for (const std::string cell : {"lstm", "gru", "rnn"}) {
      for (const char* form : {"unrolled", "unrolled torch", "loop direction=backward"}) {
        const GraphCase test = GraphCaseOf(ParseRecipe(cell + " float t=100 i=8 c=8 form=" + form));
        SCOPED_TRACE(test.name + ", " + profile);
        const auto status_with = [&](float error) {
          const auto untouched_only = [&](const GraphJob& job) {
            if (job.run != kUntouched) return GraphOutcome{Ending::kDeclined};
            GraphOutcome outcome = RunByReference(job, record.profile.arithmetic);
            Array y = *outcome.frames[0][0];
            y.As<float>()[90 * 8] += error;
            outcome.frames[0][0] = Shared(y);
            return outcome;
          };
          return JudgeGenerated(test, record, untouched_only).status;
        };
        EXPECT_EQ(status_with(0), Status::kPass);
        EXPECT_EQ(status_with(nudge), Status::kFail);
      }
    }
  }
}

TEST(Lowered, ArithmeticThatADelegateLeavesIsNoPass) {
  const TargetRecord record({.identity = {{kOperatorsKey, "yes"}}});
  const GraphCase test = GraphCaseOf(ParseRecipe("gru int8 form=step i=3 c=4"));
  const auto judge = [&](std::string_view left, Offload& offload) {
    return JudgeGenerated(
               test, record,
               [&](const GraphJob& job) {
                 GraphOutcome outcome = RunByReference(job);
                 outcome.delegation = {"NPU"};
                 const Graph graph = ReadGraph(std::make_shared<const ModelFile>(
                     "", Bytes(job.file.begin(), job.file.end())));
                 for (const Node& node : graph.main().nodes) {
                   if (node.name != left || job.run != kUntouched)
                     outcome.delegation->tensors.insert(node.outputs.begin(), node.outputs.end());
                 }
                 return outcome;
               },
               &offload)
        .status;
  };
  Offload moves, arithmetic;
  EXPECT_EQ(judge("STRIDED_SLICE", moves), Status::kPass);
  EXPECT_EQ(moves.operators - moves.taken, 3);
  EXPECT_EQ(judge("TANH", arithmetic), Status::kInconclusive);
  EXPECT_EQ(arithmetic.arithmetic_left, 1);
}

}  // namespace
}  // namespace lockstep
