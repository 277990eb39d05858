#include "conformance/cases/model/model_cases.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/cases/model/model_inputs.h"
#include "models/formats/model_file.h"
#include "models/ops/validate.h"
#include "models/saved/given_inputs.h"

namespace lockstep {
namespace {

constexpr std::string_view kInputMark = ":input=";

// By ModelInputs, in turn.
constexpr Host kHosts[] = {Host::kMoving, Host::kDecoy, Host::kArena, Host::kStrict};

CaseSource Generated(const Place& place, ModelInputs inputs, uint64_t seed) {
  if (!place.op().unread.empty()) return place.Problem();
  const std::string kind(kModelInputNames[static_cast<int>(inputs)]);
  const std::string name = fmt::format("{}:{}:{}", place.Name(), kind, seed);
  return {name, [=] {
            Case test = {.name = name, .model = place.file->Load(place.index)};
            // The path is left out, so that moving the file changes nothing.
            const Random random =
                Random(seed).Fork(place.op().subgraph).Fork(place.op().position).Fork(kind);
            test.calls = GenerateCalls(test.model, inputs, random);
            test.labels = place.Labels(kind);
            test.constant_on_purpose = test.model.FedTensors().empty();
            FeedLoneConstant(test);
            test.host = kHosts[static_cast<int>(inputs) % std::size(kHosts)];
            test.host_seed = random.Fork("host").Between(0, INT32_MAX);
            return test;
          }};
}

// Outside a recurrent layer, weights that cannot be read leave an operator unchecked, and no more.
bool IsLeftUnread(const FileOperator& op) {
  return op.problems.empty() && !op.unread.empty() && !HasState(op.model.op) && !op.is_lowered;
}

// For the operator's fed tensors, which go by their names in the equations or in the file.
std::vector<Slot> SlotsOf(const Model& model) {
  std::vector<Slot> slots;
  for (const int index : model.FedTensors()) {
    const Tensor& tensor = model.tensors[index];
    slots.push_back({.names = {TensorName(model, index), tensor.name},
                     .type = tensor.type,
                     .shape = tensor.declared_shape(),
                     .batch_axis = BatchAxis(model, tensor.shape),
                     .scale = tensor.scale(),
                     .zero_point = tensor.zero_point()});
  }
  return slots;
}

// Throws an InputError that says why the values cannot be the operator's inputs.
Case Supplied(const Place& place, const GivenInputs& given, std::vector<std::string>& notes) {
  std::vector<std::optional<Array>> values = given.For(SlotsOf(place.op().model), notes);
  Case test = {
      .model = place.file->Load(place.index), .calls = {{}}, .labels = place.Labels("given")};
  Model sized = test.model;
  const std::vector<int> fed = test.model.FedTensors();
  for (size_t i = 0; i < fed.size(); ++i) {
    sized.tensors[fed[i]].shape = values[i]->shape;
    test.calls[0].writes.push_back({fed[i], std::move(*values[i])});
  }
  if (const std::vector<std::string> problems = Validate(sized); !problems.empty())
    throw InputError("it cannot take these sizes: " + problems[0]);
  return test;
}

std::vector<CaseSource> SuppliedWhereTheyFit(const std::vector<Place>& places,
                                             const std::vector<std::string>& inputs) {
  constexpr int kMaxListed = 8;
  const auto given = std::make_shared<const GivenInputs>(inputs);
  std::vector<CaseSource> sources;
  std::string misfits;
  int fitting = 0, listed = 0;
  for (const Place& place : places) {
    if (!place.op().problems.empty()) {
      sources.push_back(place.Problem());
      continue;
    }
    std::vector<std::string> notes;
    try {
      Supplied(place, *given, notes);
    } catch (const InputError& error) {
      if (listed++ < kMaxListed) misfits += fmt::format("\n  {}: {}", place.Name(), error.what());
      continue;
    }
    if (fitting++ < kMaxListed) {
      for (const std::string& note : notes) Say(fmt::format("note: {}: {}", place.Name(), note));
    }
    const std::string name =
        fmt::format("{}{}{}", place.Name(), kInputMark, Join(inputs, kInputMark));
    sources.push_back({name, [=] {
                         std::vector<std::string> said;
                         Case test = Supplied(place, *given, said);
                         test.name = name;
                         return test;
                       }});
  }
  if (fitting == 0 && listed > 0) throw InputError("the inputs fit no operator:" + misfits);
  return sources;
}

template <typename T>
bool TakeNumber(std::string_view& text, T& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return error == std::errc();
}

bool Take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

struct ParsedName {
  std::string path;
  int subgraph, position;
  std::string_view inputs;  // the rest, from its colon on
};

// A path may hold a # too.
std::optional<ParsedName> ParseName(std::string_view name) {
  for (size_t mark = name.find('#'); mark != name.npos; mark = name.find('#', mark + 1)) {
    ParsedName parsed = {.inputs = name.substr(mark + 1)};
    std::string_view& rest = parsed.inputs;
    if (TakeNumber(rest, parsed.subgraph) && Take(rest, ".") && TakeNumber(rest, parsed.position) &&
        (rest.empty() || rest.starts_with(':'))) {
      parsed.path = name.substr(0, mark);
      return parsed;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string Place::Name() const {
  return fmt::format("{}#{}.{}", path, op().subgraph, op().position);
}

std::vector<std::string> Place::Labels(std::string_view inputs) const {
  std::vector<std::string> labels = {fmt::format("inputs={}", inputs)};
  if (op().is_lowered) labels.emplace_back(kLoweredTrait);
  return labels;
}

CaseSource Place::Problem() const {
  if (op().problems.empty()) {
    return {
        .name = Name(),
        .problem = fmt::format("its weights cannot be read: {}. Give --model-input, which takes "
                               "them from a run of the whole model",
                               Join(op().unread, "; "))};
  }
  return {.name = Name(),
          .problem = fmt::format("{} is invalid: {}", Info(op().model.op).schema_name,
                                 Join(op().problems, "; "))};
}

void FeedLoneConstant(Case& test) {
  Tensor& input = *test.model.Input(0);
  if (Info(test.model.op).kind != OperatorKind::kUnary || !input.data) return;
  test.calls[0].writes = {
      {test.model.inputs[0], {input.type, input.shape, *std::exchange(input.data, std::nullopt)}}};
}

std::vector<Place> Places(const std::string& path, bool micro_lstm) {
  const auto file = std::make_shared<const ModelFile>(path, micro_lstm);
  std::vector<Place> places;
  for (int index = 0; index < std::ssize(file->operators()); ++index) {
    places.push_back({file, path, index});
  }
  return places;
}

std::vector<CaseSource> ModelCases(const std::string& path, uint64_t seed, bool micro_lstm) {
  std::vector<CaseSource> sources;
  for (const Place& place : Places(path, micro_lstm)) {
    if (place.op().twin || IsLeftUnread(place.op())) continue;
    if (!place.op().problems.empty() || !place.op().unread.empty()) {
      sources.push_back(place.Problem());
      continue;
    }
    using enum ModelInputs;
    for (const ModelInputs inputs : {kTypical, kWide, kExtremes}) {
      // With nothing to feed, the others would be the same case.
      if (inputs == kTypical || !place.op().model.FedTensors().empty())
        sources.push_back(Generated(place, inputs, seed));
    }
    if (IsResizable(place.op().model)) sources.push_back(Generated(place, kResized, seed));
  }
  return sources;
}

std::vector<CaseSource> ModelCasesWithInputs(const std::string& path,
                                             const std::vector<std::string>& inputs) {
  return SuppliedWhereTheyFit(Places(path), inputs);
}

ModelCoverage CoverageOf(const std::string& path, const std::vector<CaseSource>& sources,
                         std::string_view why_not) {
  std::set<std::string_view> listed;
  for (const CaseSource& source : sources) listed.insert(OperatorInName(source.name, path));
  const auto file = std::make_shared<const ModelFile>(path);
  ModelCoverage coverage = file->coverage();
  // One twin stands for another only on generated inputs.
  const bool generated = why_not.empty();
  std::map<std::string_view, int> left_out;
  for (int index = 0; index < std::ssize(file->operators()); ++index) {
    const FileOperator& op = file->operators()[index];
    const auto is_listed = [&](int one) { return listed.contains(Place{file, path, one}.Name()); };
    if (is_listed(index) || (generated && op.twin && is_listed(*op.twin))) continue;
    AddUnchecked(
        {std::string(Info(op.model.op).schema_name), 1, HasState(op.model.op) || op.is_lowered},
        coverage.unchecked);
    ++left_out[generated && IsLeftUnread(op) ? "whose weights cannot be read" : why_not];
  }
  for (const auto& [reason, count] : left_out)
    coverage.among += fmt::format("{}{} {}", coverage.among.empty() ? "" : " and ", count, reason);
  return coverage;
}

bool IsModelCaseName(const std::string& name) { return ParseName(name).has_value(); }

CaseSource ModelCaseNamed(const std::string& name) {
  const InputError malformed(fmt::format(
      "{}: a model's case is named PATH#SUBGRAPH.POSITION:INPUTS:SEED, where INPUTS is typical, "
      "wide, extremes or resized",
      name));
  const std::optional<ParsedName> parsed = ParseName(name);
  if (!parsed) throw malformed;
  const std::vector<Place> places = Places(parsed->path);
  const auto place = std::find_if(places.begin(), places.end(), [&](const Place& candidate) {
    return candidate.op().subgraph == parsed->subgraph &&
           candidate.op().position == parsed->position;
  });
  if (place == places.end()) {
    throw InputError(fmt::format("{}: Lockstep checks no operator at {}.{}; `inspect` lists them",
                                 parsed->path, parsed->subgraph, parsed->position));
  }
  if (!place->op().problems.empty()) return place->Problem();

  std::string_view rest = parsed->inputs;
  if (rest.empty()) return Generated(*place, ModelInputs::kTypical, 0);
  std::vector<std::string> files;
  while (Take(rest, kInputMark)) {
    rest.remove_prefix(files.emplace_back(rest.substr(0, rest.find(kInputMark))).size());
  }
  if (!files.empty()) return SuppliedWhereTheyFit({*place}, files)[0];
  for (size_t kind = 0; kind < std::size(kModelInputNames); ++kind) {
    uint64_t seed;
    if (!Take(rest, fmt::format(":{}:", kModelInputNames[kind]))) continue;
    if (!TakeNumber(rest, seed) || !rest.empty()) break;
    return Generated(*place, static_cast<ModelInputs>(kind), seed);
  }
  throw malformed;
}

}  // namespace lockstep
