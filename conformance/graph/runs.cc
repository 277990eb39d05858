#include "conformance/graph/runs.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "models/formats/tflite_file.h"
#include "models/graph/exact_nodes.h"

namespace lockstep {
namespace {

// By their stored shapes.
double ElementsOf(const Subgraph& subgraph, const std::vector<int>& tensors) {
  double elements = 0;
  for (const int tensor : tensors) {
    if (tensor != kAbsent)
      elements += static_cast<double>(ElementCount(subgraph.tensors[tensor].shape));
  }
  return elements;
}

double WorkOf(const FlatGraph& flat) {
  constexpr double kWorkOfTap = 1000;
  double work = 0;
  for (const Node& node : flat.main().nodes)
    work += kWorkOfTap + ElementsOf(flat.main(), node.inputs);
  return work * flat.stream.frames;
}

std::set<int> Joints(const FlatGraph& flat) {
  std::set<int> joints;
  for (const auto& [tensor, holds] : flat.conditions) joints.insert(tensor);
  const std::vector<std::vector<int>> readers = Readers(flat.main());
  for (const Node& node : flat.main().nodes) {
    const FileOperator* const op = flat.OperatorAt(node);
    const bool is_opaque = op ? HasState(op->model.op) : !IsExact(node, flat.main());
    if (is_opaque || (op && op->model.op == Op::kFc))
      joints.insert(node.inputs.begin(), node.inputs.end());
    for (const int output : node.outputs) {
      if (is_opaque || readers[output].size() > 1) joints.insert(output);
    }
  }
  return joints;
}

std::vector<int> TappedTensors(const FlatGraph& flat, Taps taps) {
  std::set<int> needed = taps == Taps::kJoints ? Joints(flat) : std::set<int>();
  std::set<int> own(flat.outputs.begin(), flat.outputs.end());
  for (const Feed& feed : flat.stream.feeds) own.insert(feed.carried_from);
  std::vector<int> tensors;
  for (const Node& node : flat.main().nodes) {
    for (const int output : node.outputs) {
      const GraphTensor& tensor = flat.main().tensors[output];
      const bool is_tap = (taps == Taps::kAll || needed.contains(output)) && !tensor.is_variable &&
                          !WidensConstant(flat, node);
      if (IsReadable(tensor.type) && (own.erase(output) > 0 || is_tap)) tensors.push_back(output);
    }
  }
  return tensors;
}

Graph Tapped(const FlatGraph& flat, Taps taps) {
  Graph graph = flat.graph;
  graph.main().outputs = TappedTensors(flat, taps);
  return graph;
}

Run RunFlat(const std::string& case_name, const FlatGraph& flat, Taps taps,
            const GraphRunner& runner) {
  const Graph graph = Tapped(flat, taps);
  const std::vector<int>& outputs = graph.main().outputs;
  // A graph that only hands its inputs or its state on has nothing to run.
  if (outputs.empty()) return {{.frames = StreamValues(flat.stream.frames)}};
  const Bytes file = WriteGraph(graph);
  return {runner({case_name, std::string(kTapNames[static_cast<int>(taps)]), file, flat.stream,
                  outputs, WorkOf(flat)}),
          outputs};
}

// Its operators that Lockstep does not check have not been read before.
Graph GraphIn(const GraphCase& test) try {
  Graph graph = ReadGraph(test.file);
  graph.file_style = test.file_style;
  return graph;
} catch (const InputError& error) {
  throw CannotUnfold(error.what());
}

Oracle OracleOf(const GraphRunner& runner) {
  return [&](const FlatGraph& so_far) {
    const Run run = RunFlat("", so_far, Taps::kAll, runner);
    if (!run.completed())
      throw CannotUnfold("its path depends on values that could not be computed: " + run.message);
    FrameValues frame = so_far.Start(0, nullptr);
    for (size_t i = 0; i < run.tensors.size(); ++i) frame[run.tensors[i]] = run.frames[0][i];
    return frame;
  };
}

}  // namespace

Unfolded::Unfolded(GraphCase test, const GraphRunner& oracle, int64_t max_nodes)
    : test_(std::move(test)),
      graph_(GraphIn(test_)),
      flat_(Flatten(graph_, test_.stream, OracleOf(oracle), max_nodes)) {
  const std::vector<int> taps = TappedTensors(flat_, Taps::kAll);
  const int frames = test_.stream.frames;
  if (std::ssize(taps) * frames > kMaxTaps ||
      ElementsOf(flat_.main(), taps) * frames > kMaxTappedElements) {
    throw CannotUnfold(
        fmt::format("over {} frames, its results are past the limit of {} tensors or {} values",
                    frames, kMaxTaps, kMaxTappedElements));
  }
}

Graph Unfolded::WithTaps(Taps taps) const { return Tapped(flat_, taps); }

Run Unfolded::RunTapped(Taps taps, const GraphRunner& runner) const {
  return RunFlat(test_.name, flat_, taps, runner);
}

Run Unfolded::RunUntouched(const GraphRunner& runner) const {
  GraphJob job = UntouchedJob(test_);
  job.work = WorkOf(flat_);
  Run run = {runner(job)};
  for (size_t position = 0; const int output : graph_.main().outputs) {
    if (IsReadable(graph_.main().tensors[output].type))
      run.tensors.push_back(flat_.outputs[position]);
    ++position;
  }
  return run;
}

GraphJob UntouchedJob(const GraphCase& test) {
  GraphJob job = {test.name, std::string(kUntouched), test.file->bytes(), test.stream};
  TfliteFile file(job.file);
  const schema::Subgraph& main = *file.root().subgraphs()->Get(0);
  for (const int output : file.Copy(main.outputs())) {
    if (IsReadable(Type{TensorAt(main, output).type()})) job.outputs.push_back(output);
  }
  return job;
}

bool WidensConstant(const FlatGraph& flat, const Node& node) {
  const FileOperator* const op = flat.OperatorAt(node);
  return op && op->model.op == Op::kDequantize && op->problems.empty() &&
         flat.main().tensors[node.inputs[0]].constant;
}

}  // namespace lockstep
