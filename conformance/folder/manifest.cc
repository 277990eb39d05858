#include "conformance/folder/manifest.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "conformance/cases/suites/suite.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

constexpr int kFormat = 1;
constexpr size_t kMaxStoredCalls = 1
                                   << 16;  // an operator of a model has one for each pass and frame
constexpr int64_t kMaxManifestBytes = 1 << 26, kMaxIndexBytes = 1 << 26;

std::string OptionalFile(const Json& object, const char* key) {
  return object.contains(key) ? FileName(object.at(key)) : "";
}

Json FileJson(const std::string& name) { return name.empty() ? Json() : Json(name); }

void PutResult(Json& call, const char* key, const ResultFiles& files) {
  if (files.outputs.empty()) return;
  Json states = Json::array();
  for (const std::string& state : files.states) states.push_back(FileJson(state));
  call[key] = {{"output", files.outputs[0]}, {"states", states}};
  for (const std::string& file : std::span(files.outputs).subspan(1))
    call[key]["more_outputs"].push_back(file);
}

ResultFiles GetResult(const Json& call, const char* key) {
  if (!call.contains(key)) return {};
  const Json& result = call.at(key);
  ResultFiles files = {.outputs = {FileName(result.at("output"))}};
  if (result.contains("more_outputs")) {
    for (const Json& output : result.at("more_outputs").get_ref<JsonList>())
      files.outputs.push_back(FileName(output));
  }
  for (const Json& state : result.at("states").get_ref<JsonList>())
    files.states.push_back(FileName(state));
  return files;
}

Json CallJson(const CallEntry& entry) {
  Json call = {{"reset", entry.reset}, {"writes", Json::array()}};
  for (const WriteEntry& write : entry.writes) {
    call["writes"].push_back({{"tensor", write.tensor}, {"file", write.file}});
  }
  PutResult(call, "expected", entry.expected);
  PutResult(call, "actual", entry.actual);
  for (size_t output = 0; output < entry.lower.size(); ++output) {
    (output == 0 ? call["bounds"] : call["more_bounds"].emplace_back()) = {
        {"lower", entry.lower[output]}, {"upper", entry.upper[output]}};
  }
  return call;
}

CallEntry ReadCall(const Json& call) {
  CallEntry entry = {.reset = call.value("reset", false),
                     .expected = GetResult(call, "expected"),
                     .actual = GetResult(call, "actual")};
  for (const Json& write : call.at("writes").get_ref<JsonList>()) {
    entry.writes.push_back({Integer<int>(write, "tensor"), FileName(write.at("file"))});
  }
  const auto add_bounds = [&](const Json& bounds) {
    if (OptionalFile(bounds, "lower").empty()) return;
    entry.lower.push_back(OptionalFile(bounds, "lower"));
    entry.upper.push_back(OptionalFile(bounds, "upper"));
  };
  if (call.contains("bounds")) add_bounds(call.at("bounds"));
  if (call.contains("more_bounds"))
    std::ranges::for_each(call.at("more_bounds").get_ref<JsonList>(), add_bounds);
  return entry;
}

}  // namespace

std::string FileName(const Json& json) {
  if (json.is_null()) return "";
  const std::string name = json;
  if (name.find_first_of(std::string_view("/\0", 2)) != name.npos || name == "..") {
    throw InputError(fmt::format("'{}' must be a plain name within the folder", name));
  }
  return name;
}

std::string ManifestText(const Manifest& manifest, const Model& model) {
  const Case& test = manifest.test;
  const std::vector<std::string> problems = ProblemsOf(test);
  Json json = {{"format", kFormat},
               {"name", test.name},
               {"operator", Info(model.op).schema_name},
               {"model", manifest.model_file},
               {"valid", problems.empty()},
               {"inputs", model.FedTensors()},
               {"profile", manifest.profile},
               {"placement", kPlacementNames[static_cast<int>(test.placement)]},
               {"in_place", test.in_place == kAbsent ? Json() : Json(test.in_place)},
               {"constant_on_purpose", test.constant_on_purpose},
               {"labels", test.labels},
               {"calls", Json::array()}};
  if (test.host != Host::kPlain) json["host"] = kHostNames[static_cast<int>(test.host)];
  if (test.host_seed != 0) json["host_seed"] = test.host_seed;
  if (test.vector_bits != 0) json["vector_bits"] = test.vector_bits;
  if (model.file_style != FileStyle::kUsual)
    json["file_style"] = kFileStyleNames[static_cast<int>(model.file_style)];
  if (!model.outputs.empty()) json["output"] = model.outputs[0];
  if (model.outputs.size() > 1)
    json["more_outputs"] = std::vector(model.outputs.begin() + 1, model.outputs.end());
  if (problems.empty()) {
    const Inferred output = InferStatic(model).at(0);
    json["mode"] = Info(ModeOf(model).value()).name;
    json["states"] = model.StateTensors();
    json["static_output"] = {{"type", TypeName(output.type)}, {"shape", output.shape}};
  } else {
    json["faults"] = problems;
  }
  if (!manifest.explanation.empty()) json["explanation"] = manifest.explanation;
  if (!manifest.details.empty()) json["details"] = manifest.details;
  json["sha256"] = manifest.files;
  for (const CallEntry& call : manifest.calls) json["calls"].push_back(CallJson(call));
  return Dump(json, 1);
}

Manifest ReadManifest(const std::string& path) {
  return ReadJson(path, "manifest", kMaxManifestBytes, [](const Json& json) {
    RequireKnownFormat(json);
    Manifest manifest = {.model_file = FileName(json.at("model")),
                         .profile = json.value("profile", "litert"),
                         .explanation = json.value("explanation", "")};
    Case& test = manifest.test;
    test.name = json.value("name", "");
    if (json.contains("placement"))
      test.placement = Choice<Placement>(json, "placement", kPlacementNames);
    if (json.contains("host")) test.host = Choice<Host>(json, "host", kHostNames);
    ReadInteger(json, "host_seed", test.host_seed);
    ReadInteger(json, "vector_bits", test.vector_bits);
    if (test.vector_bits < 0 || test.vector_bits % 128 != 0)
      throw InputError("vector_bits must be a multiple of 128");
    if (json.contains("file_style"))
      test.model.file_style = Choice<FileStyle>(json, "file_style", kFileStyleNames);
    test.constant_on_purpose = json.value("constant_on_purpose", false);
    test.labels = json.value("labels", test.labels);
    manifest.details = json.value("details", manifest.details);
    manifest.files = json.value("sha256", manifest.files);
    if (json.contains("in_place") && !json.at("in_place").is_null()) {
      test.in_place = Integer<int>(json, "in_place");
    }
    const Json& calls = json.at("calls").get_ref<JsonList>();
    if (calls.size() > kMaxStoredCalls) {
      throw InputError(
          fmt::format("it has {} calls; the limit is {}", calls.size(), kMaxStoredCalls));
    }
    for (const Json& call : calls) manifest.calls.push_back(ReadCall(call));
    return manifest;
  });
}

std::string IndexText(const std::vector<IndexEntry>& entries) {
  Json json = {
      {"format", kFormat}, {"suite_version", kLatestSuiteVersion}, {"cases", Json::array()}};
  for (const IndexEntry& entry : entries)
    json[entry.is_graph ? "graphs" : "cases"].push_back(
        {{"name", entry.name}, {"folder", entry.folder}});
  return Dump(json, 1);
}

std::vector<IndexEntry> ReadIndex(const std::string& path) {
  return ReadJson(path, "index", kMaxIndexBytes, [](const Json& json) {
    RequireKnownFormat(json);
    std::vector<IndexEntry> entries;
    for (const Json& entry : json.at("cases").get_ref<JsonList>()) {
      entries.push_back({entry.at("name"), FileName(entry.at("folder"))});
    }
    const Json graphs = json.value("graphs", Json::array());
    for (const Json& entry : graphs.get_ref<JsonList>())
      entries.push_back({entry.at("name"), FileName(entry.at("folder")), true});
    return entries;
  });
}

int ReadSuiteVersion(const std::string& path) {
  return ReadJson(path, "index", kMaxIndexBytes, [](const Json& json) {
    RequireKnownFormat(json);
    return json.contains("suite_version") ? Integer(json, "suite_version", 1, kLatestSuiteVersion)
                                          : 1;
  });
}

TargetInfo ReadDeviceInfo(const std::string& path) {
  return ReadJson(path, "description of a target", kMaxManifestBytes, [](const Json& json) {
    RequireKnownFormat(json);
    constexpr const char* kKeys[] = {"format", "scope",    "profile", "emulated", "name",
                                     "chip",   "compiler", "flags",   "version"};
    for (const auto& entry : json.items()) {
      Require(
          std::ranges::count(kKeys, entry.key()) > 0,
          fmt::format("'{}' is not a key here; the keys are {}", entry.key(), Join(kKeys, ", ")));
    }
    TargetInfo info = {.profile = json.value("profile", ""),
                       .emulated = json.value("emulated", false)};
    if (json.contains("scope")) info.scope = json.at("scope").get<std::string>();
    for (const char* key : std::span(kKeys).subspan(4)) {
      if (json.contains(key)) json.at(key).get_to(info.identity[key]);
    }
    return info;
  });
}

}  // namespace lockstep
