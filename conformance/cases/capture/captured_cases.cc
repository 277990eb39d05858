#include "conformance/cases/capture/captured_cases.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/words.h"
#include "conformance/cases/capture/capture.h"
#include "conformance/cases/model/model_cases.h"
#include "models/ops/check_calls.h"
#include "models/ops/infer.h"
#include "models/ops/instance.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

constexpr std::string_view kInputMark = ":model-input=";

std::string Suffix(const std::vector<std::string>& inputs) {
  return std::string(kInputMark) + Join(inputs, kInputMark);
}

Case CaseOf(const Place& place, const std::string& name, const Arrival& arrival) {
  // The question is whether this one output is right, so a constant one answers it too.
  Case test = {.name = name,
               .model = place.file->Load(place.index),
               .calls = {{}},
               .constant_on_purpose = true,
               .labels = place.Labels("model")};
  std::vector<Write>& writes = test.calls[0].writes;
  for (const auto& [position, value] : arrival.inputs) {
    const int index = test.model.inputs[position];
    Tensor& tensor = test.model.tensors[index];
    if (tensor.data || std::ranges::count(writes, index, &Write::tensor) > 0) continue;
    // A port with hidden state can start from a reset one, but cannot be given any.
    if (tensor.is_variable && value == InitialState(tensor)) continue;
    // The types and shapes that a file stores for computed tensors need not be the real ones.
    tensor.type = value.type;
    tensor.shape = value.shape;
    tensor.signature.clear();
    writes.push_back({index, value});
  }
  FeedLoneConstant(test);
  SizeOutputs(test.model);
  if (const auto problems = Validate(test.model); !problems.empty()) throw InputError(problems[0]);
  CheckCalls(test);
  return test;
}

CaseSource SourceOf(const Place& place, const std::string& suffix, Arrival arrival) {
  // What validation found may be due to such a stored shape. Other problems stay.
  const std::vector<std::string>& problems = place.op().problems;
  if (!problems.empty() && problems != Validate(place.file->Load(place.index)))
    return place.Problem();
  const std::string name = place.Name() + suffix;
  const auto kept = std::make_shared<const Arrival>(std::move(arrival));
  try {
    CaseOf(place, name, *kept);
  } catch (const InputError& error) {
    if (!problems.empty()) return place.Problem();
    return {.name = name, .problem = fmt::format("on what reaches it, {}", error.what())};
  }
  return {name, [=] { return CaseOf(place, name, *kept); }};
}

CapturedModel CasesOf(const std::string& path, const std::vector<Place>& places,
                      const std::string& suffix, Capture capture) {
  std::vector<CaseSource> sources;
  std::vector<Reached> reached;
  for (Arrival& arrival : capture.arrivals) {
    const Place& place = places.at(arrival.index);
    const Model& model = place.op().model;
    const Tensor* output = model.Output();
    const int64_t runs = arrival.runs;
    sources.push_back(SourceOf(place, suffix, std::move(arrival)));
    reached.push_back({sources.back().name, std::string(Info(model.op).schema_name),
                       output ? output->name : "", runs});
  }
  ModelCoverage coverage = CoverageOf(path, sources, "that this input does not reach");
  coverage.notes.insert(coverage.notes.begin(), capture.notes.begin(), capture.notes.end());
  coverage.reached = std::move(reached);
  return {std::move(sources), std::move(coverage)};
}

}  // namespace

const CapturedModel& Captures::Of(const std::string& path, const std::vector<std::string>& inputs) {
  const std::string suffix = Suffix(inputs);
  if (const auto known = known_.find(path + suffix); known != known_.end()) return known->second;
  const std::vector<Place> places = Places(path);
  Capture capture;
  try {
    if (!places.empty()) capture = RunWholeModel(*places[0].file, inputs, share_, seconds_);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
  return known_[path + suffix] = CasesOf(path, places, suffix, std::move(capture));
}

bool Captures::IsCaseName(const std::string& name) {
  return IsModelCaseName(name) && name.find(kInputMark) != name.npos;
}

CaseSource Captures::Named(const std::string& name) {
  const std::string op = name.substr(0, name.find(kInputMark));
  std::vector<std::string> inputs;
  for (size_t at = op.size(); at < name.size(); at += inputs.back().size()) {
    at += kInputMark.size();
    inputs.push_back(name.substr(at, name.find(kInputMark, at) - at));
  }
  for (const CaseSource& source : Of(op.substr(0, op.rfind('#')), inputs).sources) {
    if (source.name == name || source.name == op) return source;
  }
  throw InputError(fmt::format(
      "{}: this input reaches no operator that Lockstep checks there; `inspect` lists them", op));
}

}  // namespace lockstep
