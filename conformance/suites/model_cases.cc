#include "conformance/suites/model_cases.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "conformance/suites/model_inputs.h"
#include "models/base/error.h"
#include "models/base/words.h"
#include "models/formats/model_file.h"
#include "models/formats/npy.h"
#include "models/ops/sizes.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

constexpr std::string_view kInputMark = ":input=";

// By ModelInputs, in turn.
constexpr Host kHosts[] = {Host::kMoving, Host::kDecoy, Host::kArena, Host::kStrict};

CaseSource Generated(const Place& place, ModelInputs inputs, uint64_t seed) {
  const std::string kind(kModelInputNames[static_cast<int>(inputs)]);
  const std::string name = fmt::format("{}:{}:{}", place.Name(), kind, seed);
  return {name, [=] {
            Case test = {.name = name, .model = place.file->Load(place.index)};
            // The path is left out, so that moving the file changes nothing.
            const Random random =
                Random(seed).Fork(place.op().subgraph).Fork(place.op().position).Fork(kind);
            test.calls = GenerateCalls(test.model, inputs, random);
            test.labels = {"inputs=" + kind};
            test.host = kHosts[static_cast<int>(inputs) % std::size(kHosts)];
            return test;
          }};
}

bool Fits(const Array& value, const Tensor& tensor) {
  return value.type == tensor.type && Admits(tensor.declared_shape(), value.shape);
}

// The user's own values for an operator's fed tensors.
struct Given {
  explicit Given(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      const Array& value = values.emplace_back(ReadNpy(path));
      suffix.append(kInputMark).append(path);
      text += fmt::format(" {}{}", TypeName(value.type), ShapeText(value.shape));
    }
  }

  std::vector<Array> values;
  std::string suffix;  // of the case's name
  std::string text;
};

// Why the values cannot be the operator's inputs, or nothing.
std::string Misfit(const Place& place, const Given& given) {
  const Model& outline = place.op().model;
  const std::vector<int> fed = outline.FedTensors();
  if (!std::equal(
          fed.begin(), fed.end(), given.values.begin(), given.values.end(),
          [&](int index, const Array& value) { return Fits(value, outline.tensors[index]); })) {
    std::string needed;
    for (const int index : fed) {
      const Tensor& tensor = outline.tensors[index];
      needed += fmt::format(" {}{}", TypeName(tensor.type), ShapeText(tensor.declared_shape()));
    }
    return "takes" + (needed.empty() ? " no input" : needed);
  }
  Model sized = place.file->Load(place.index);
  for (size_t i = 0; i < fed.size(); ++i) sized.tensors[fed[i]].shape = given.values[i].shape;
  const std::vector<std::string> problems = Validate(sized);
  return problems.empty() ? "" : "cannot take these sizes: " + problems[0];
}

CaseSource Supplied(const Place& place, const std::shared_ptr<const Given>& given) {
  const std::string name = place.Name() + given->suffix;
  return {name, [=] {
            Case test = {.name = name, .model = place.file->Load(place.index), .calls = {{}}};
            const std::vector<int> fed = test.model.FedTensors();
            for (size_t i = 0; i < fed.size(); ++i) {
              test.calls[0].writes.push_back({fed[i], given->values[i]});
            }
            test.labels = {"inputs=given"};
            return test;
          }};
}

std::vector<CaseSource> SuppliedWhereTheyFit(const std::vector<Place>& places,
                                             const std::vector<std::string>& inputs) {
  constexpr int kMaxListed = 8;
  const auto given = std::make_shared<const Given>(inputs);
  std::vector<CaseSource> sources;
  std::string misfits;
  int listed = 0;
  bool any_fit = false;
  for (const Place& place : places) {
    if (!place.op().problems.empty()) {
      sources.push_back(place.Problem());
    } else if (const std::string misfit = Misfit(place, *given); misfit.empty()) {
      sources.push_back(Supplied(place, given));
      any_fit = true;
    } else if (listed++ < kMaxListed) {
      misfits += fmt::format("\n  {} {}", place.Name(), misfit);
    }
  }
  if (!any_fit && listed > 0) {
    throw InputError(fmt::format("the inputs{} fit no operator:{}", given->text, misfits));
  }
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

CaseSource Place::Problem() const {
  return {.name = Name(),
          .problem = fmt::format("{} is invalid: {}", Info(op().model.op).schema_name,
                                 Join(op().problems, "; "))};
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
    if (!place.op().problems.empty()) {
      sources.push_back(place.Problem());
      continue;
    }
    using enum ModelInputs;
    for (const ModelInputs inputs : {kTypical, kWide, kExtremes}) {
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
  int misfits = 0;
  for (int index = 0; index < std::ssize(file->operators()); ++index) {
    const Place place = {file, path, index};
    if (listed.contains(place.Name())) continue;
    const Op op = place.op().model.op;
    AddUnchecked({std::string(Info(op).schema_name), 1, HasState(op)}, coverage.unchecked);
    ++misfits;
  }
  if (misfits > 0)
    coverage.among +=
        fmt::format("{}{} {}", coverage.among.empty() ? "" : " and ", misfits, why_not);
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
    throw InputError(fmt::format("{}: there is no ADD, RNN or LSTM at {}.{}; `inspect` lists them",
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
