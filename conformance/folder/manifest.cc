#include "conformance/folder/manifest.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "models/error.h"
#include "models/files.h"
#include "models/limits.h"
#include "models/validate.h"

namespace lockstep {
namespace {

using Json = nlohmann::json;

constexpr int kFormat = 1;
constexpr int64_t kMaxManifestBytes = 1 << 20, kMaxIndexBytes = 1 << 26;
constexpr std::string_view kPlacementNames[] = {"end", "start", "odd"};

std::string Dump(const Json& json) {
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

// Parses the file and hands it to `read`, whose errors get the file's name. The parser does not
// recurse, so deep nesting is harmless as long as no value is copied or dumped.
template <typename Read>
auto ReadJson(const std::string& path, int64_t max_bytes, Read read) {
  const std::string text = ReadTextFile(path, max_bytes);
  try {
    const Json json = Json::parse(text);
    if (const double format = json.at("format"); format != kFormat) {
      throw InputError(
          fmt::format("its format is {}, but this release reads only format {}", format, kFormat));
    }
    return read(json);
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

const Json& List(const Json& object, const char* key) {
  const Json& list = object.at(key);
  if (!list.is_array()) throw InputError(fmt::format("'{}' must be a list", key));
  return list;
}

int SmallInteger(const Json& json) {
  if (!json.is_number_unsigned() || json > 1 << 30) {
    throw InputError("'tensor' and 'in_place' must be whole numbers from 0");
  }
  return json;
}

// A folder from a stranger must not lead to files outside it.
std::string FileName(const Json& json) {
  if (json.is_null()) return "";
  const std::string name = json;
  if (name.find_first_of(std::string_view("/\0", 2)) != name.npos || name == "..") {
    throw InputError(fmt::format("'{}' must be a plain name within the folder", name));
  }
  return name;
}

std::string OptionalFile(const Json& object, const char* key) {
  return object.contains(key) ? FileName(object.at(key)) : "";
}

Json FileJson(const std::string& name) { return name.empty() ? Json() : Json(name); }

void PutResult(Json& call, const char* key, const ResultFiles& files) {
  if (files.output.empty()) return;
  Json states = Json::array();
  for (const std::string& state : files.states) states.push_back(FileJson(state));
  call[key] = {{"output", files.output}, {"states", states}};
}

ResultFiles GetResult(const Json& call, const char* key) {
  if (!call.contains(key)) return {};
  ResultFiles files = {FileName(call.at(key).at("output"))};
  for (const Json& state : List(call.at(key), "states")) files.states.push_back(FileName(state));
  if (files.states.size() > 2) throw InputError("no operator has more than 2 states");
  return files;
}

Json CallJson(const CallEntry& entry) {
  Json call = {{"reset", entry.reset}, {"writes", Json::array()}};
  for (const WriteEntry& write : entry.writes) {
    call["writes"].push_back({{"tensor", write.tensor}, {"file", write.file}});
  }
  PutResult(call, "expected", entry.expected);
  PutResult(call, "actual", entry.actual);
  if (!entry.lower.empty()) call["bounds"] = {{"lower", entry.lower}, {"upper", entry.upper}};
  return call;
}

CallEntry ReadCall(const Json& call) {
  CallEntry entry = {.reset = call.value("reset", false),
                     .expected = GetResult(call, "expected"),
                     .actual = GetResult(call, "actual")};
  for (const Json& write : List(call, "writes")) {
    entry.writes.push_back({SmallInteger(write.at("tensor")), FileName(write.at("file"))});
  }
  if (call.contains("bounds")) {
    entry.lower = OptionalFile(call.at("bounds"), "lower");
    entry.upper = OptionalFile(call.at("bounds"), "upper");
  }
  return entry;
}

Placement PlacementNamed(const std::string& name) {
  const auto* found = std::find(std::begin(kPlacementNames), std::end(kPlacementNames), name);
  if (found == std::end(kPlacementNames)) throw InputError("'placement' must be end, start or odd");
  return static_cast<Placement>(found - kPlacementNames);
}

}  // namespace

std::string ManifestText(const Manifest& manifest, const Model& model) {
  const Case& test = manifest.test;
  const std::vector<std::string> faults = Validate(model);
  Json json = {{"format", kFormat},
               {"name", test.name},
               {"operator", OpSchemaName(model.op)},
               {"model", manifest.model_file},
               {"valid", faults.empty()},
               {"inputs", model.FedTensors()},
               {"profile", manifest.profile},
               {"placement", kPlacementNames[static_cast<int>(test.placement)]},
               {"in_place", test.in_place == kAbsent ? Json() : Json(test.in_place)},
               {"constant_on_purpose", test.constant_on_purpose},
               {"labels", test.labels},
               {"calls", Json::array()}};
  if (!model.outputs.empty()) json["output"] = model.outputs[0];
  if (faults.empty()) {
    const Inferred output = InferStatic(model).value();
    json["mode"] = Info(ModeOf(model).value()).name;
    json["states"] = model.StateTensors();
    json["static_output"] = {{"type", TypeName(output.type)}, {"shape", output.shape}};
  } else {
    json["faults"] = faults;
  }
  if (!manifest.explanation.empty()) json["explanation"] = manifest.explanation;
  if (!manifest.details.empty()) json["details"] = manifest.details;
  for (const CallEntry& call : manifest.calls) json["calls"].push_back(CallJson(call));
  return Dump(json);
}

Manifest ReadManifest(const std::string& path) {
  return ReadJson(path, kMaxManifestBytes, [](const Json& json) {
    Manifest manifest = {.model_file = FileName(json.at("model")),
                         .profile = json.value("profile", "litert"),
                         .explanation = json.value("explanation", "")};
    Case& test = manifest.test;
    test.name = json.value("name", "");
    test.placement = PlacementNamed(json.value("placement", "end"));
    test.constant_on_purpose = json.value("constant_on_purpose", false);
    if (json.contains("labels")) json.at("labels").get_to(test.labels);
    if (json.contains("details")) json.at("details").get_to(manifest.details);
    if (json.contains("in_place") && !json.at("in_place").is_null()) {
      test.in_place = SmallInteger(json.at("in_place"));
    }
    const Json& calls = List(json, "calls");
    if (calls.size() > kMaxCalls) {
      throw InputError(fmt::format("it has {} calls; the limit is {}", calls.size(), kMaxCalls));
    }
    for (const Json& call : calls) manifest.calls.push_back(ReadCall(call));
    return manifest;
  });
}

std::string IndexText(const std::vector<IndexEntry>& entries) {
  Json cases = Json::array();
  for (const IndexEntry& entry : entries) {
    cases.push_back({{"name", entry.name}, {"folder", entry.folder}});
  }
  return Dump({{"format", kFormat}, {"cases", std::move(cases)}});
}

std::vector<IndexEntry> ReadIndex(const std::string& path) {
  return ReadJson(path, kMaxIndexBytes, [](const Json& json) {
    std::vector<IndexEntry> entries;
    for (const Json& entry : List(json, "cases")) {
      entries.push_back({entry.at("name"), FileName(entry.at("folder"))});
    }
    return entries;
  });
}

TargetInfo ReadDeviceInfo(const std::string& path) {
  return ReadJson(path, kMaxManifestBytes, [](const Json& json) {
    TargetInfo info = {.profile = json.value("profile", "litert"),
                       .emulated = json.value("emulated", false)};
    if (json.contains("scope")) info.scope = json.at("scope").get<std::string>();
    for (const char* key : {"name", "chip", "compiler", "flags", "version"}) {
      if (json.contains(key)) json.at(key).get_to(info.identity[key]);
    }
    return info;
  });
}

}  // namespace lockstep
