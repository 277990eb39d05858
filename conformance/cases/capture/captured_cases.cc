#include "conformance/cases/capture/captured_cases.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "conformance/cases/model/model_cases.h"
#include "conformance/graph/follow.h"
#include "conformance/graph/limits.h"
#include "conformance/targets/protocol/effort.h"

namespace lockstep {
namespace {

struct Capture {
  Unfolded model;
  StreamValues values;
};

std::shared_ptr<const Capture> RunWholeModel(const GraphCase& test, const GraphRunner& litert) {
  const auto capture = std::make_shared<Capture>(Capture{Unfolded(test, litert)});
  const Run tapped = capture->model.RunTapped(Taps::kAll, litert);
  if (!tapped.completed()) {
    // That message has the file's own numbers for the operators.
    const Run untouched = capture->model.RunUntouched(litert);
    throw CannotUnfold("LiteRT cannot run the model: " +
                       (untouched.completed() ? tapped : untouched).message);
  }
  capture->values = ValuesIn(capture->model.flat(), tapped);
  for (size_t frame = 0; frame < capture->values.size(); ++frame) {
    if (capture->model.flat().KeepsPath(capture->values[frame])) continue;
    throw CannotUnfold(fmt::format(
        "frame {} takes other loops or branches than the first; give it by itself", frame));
  }
  return capture;
}

CaseSource SourceOf(const std::shared_ptr<const Capture>& capture, const Place& place,
                    Executions executions) {
  const std::string name = place.Name() + FeedSuffix(capture->model.test());
  if (place.op().model.FedTensors().empty() && !HasState(place.op().model.op)) executions.resize(1);
  const auto make = [=] {
    Case test = CaseOf(capture->model.flat(), executions, capture->values);
    test.name = name;
    FeedLoneConstant(test);
    return test;
  };
  try {
    make();
  } catch (const InputError& error) {
    if (!place.op().problems.empty()) return place.Problem();
    return {.name = name, .problem = fmt::format("on what reaches it, {}", error.what())};
  }
  return {name, make};
}

void AddOperators(const std::string& path, const std::shared_ptr<const Capture>& capture,
                  CapturedModel& captured) {
  const FlatGraph& flat = capture->model.flat();
  const Layers layers = FindLayers(flat);
  std::vector<Reached> reached;
  for (const Executions& executions : ExecutionsIn(flat, capture->values)) {
    const Node& node = flat.main().nodes[executions[0].node];
    const Place place = {flat.graph.source, path,
                         *flat.graph.source->Find(node.subgraph, node.position)};
    const Tensor* const output = place.op().model.Output();
    captured.sources.push_back(SourceOf(capture, place, executions));
    reached.push_back({captured.sources.back().name, node.name, output ? output->name : "",
                       std::ssize(executions), WhereaboutsOf(flat, layers, executions[0].node)});
  }
  captured.coverage = CoverageOf(path, captured.sources, "that this input does not reach");
  captured.coverage.reached = std::move(reached);
  captured.coverage.frames = flat.stream.frames;
  captured.coverage.limits = ValuesAtLimits(flat, layers, capture->values, {});
}

}  // namespace

Captures::Captures(const std::string& share, double seconds, std::function<bool()> stop)
    : runtime_({share, seconds > kLeastGraphTimeout ? std::optional(seconds) : std::nullopt,
                std::move(stop)}) {}

const CapturedModel& Captures::Of(const std::string& path, const ModelFeed& feed) {
  const std::tuple key(path, feed.inputs, feed.carries);
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  std::vector<std::string> notes;
  CapturedModel captured = {GraphSource(WholeModel(path, feed, notes))};
  try {
    // Stored exports and baselines have the values of these kernels.
    const GraphRunner litert = RunnerWith(ReferenceRuntime::Kernels::kOptimized);
    AddOperators(path, RunWholeModel(captured.whole.graph(), litert), captured);
  } catch (const CannotUnfold& error) {
    captured.trouble = fmt::format("{}: {}", path, Printable(error.what(), /*keep_newlines=*/true));
  }
  captured.coverage.notes.insert(captured.coverage.notes.begin(), notes.begin(), notes.end());
  return known_[key] = std::move(captured);
}

bool Captures::IsCaseName(const std::string& name) {
  std::string place;
  return IsModelCaseName(name) && !ModelFeed::In(name, place).inputs.empty();
}

CaseSource Captures::Named(const std::string& name) {
  std::string op;
  const ModelFeed feed = ModelFeed::In(name, op);
  const CapturedModel& captured = Of(op.substr(0, op.rfind('#')), feed);
  if (!captured.trouble.empty()) throw InputError(captured.trouble);
  for (const CaseSource& source : captured.sources) {
    if (source.name == op + FeedSuffix(captured.whole.graph()) || source.name == op) return source;
  }
  throw InputError(fmt::format(
      "{}: this input reaches no operator that Lockstep checks there; `inspect` lists them", op));
}

}  // namespace lockstep
