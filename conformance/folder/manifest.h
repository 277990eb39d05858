// The JSON files of case folders and exports, as plain data. Readers throw InputError.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/checksums.h"
#include "conformance/targets/protocol/target.h"

namespace lockstep {

inline constexpr char kManifestFile[] = "manifest.json";
inline constexpr char kIndexFile[] = "index.json";
inline constexpr char kDeviceFile[] = "target.json";

// A folder from a stranger must not lead to files outside it. Empty for null.
std::string FileName(const nlohmann::json& json);

// In these, an empty file name stands for a value that is not there.
struct ResultFiles {
  std::vector<std::string> outputs, states;
};

// What follows the stem in the names of a result's files, such as "_h". The first output has none.
inline ResultFiles ResultSuffixes(const Model& model) {
  ResultFiles suffixes = {.outputs = {""}};
  for (size_t output = 1; output < model.outputs.size(); ++output)
    suffixes.outputs.push_back("_" + OutputName(model.op, output));
  for (const std::string& name : StateNames(model.op)) suffixes.states.push_back("_" + name);
  return suffixes;
}

struct WriteEntry {
  int tensor;
  std::string file;
};

struct CallEntry {
  bool reset = false;
  std::vector<WriteEntry> writes;
  ResultFiles expected, actual;
  std::vector<std::string> lower, upper;  // by output
};

struct Manifest {
  Case test;  // without its calls, and with only the style of its model's file
  std::string model_file, profile, explanation;
  std::map<std::string, std::string> details;
  std::vector<CallEntry> calls;
  Checksums files;  // all others, as they were written
};

// The model supplies what only other readers need, such as tensor indices and the static shape.
std::string ManifestText(const Manifest& manifest, const Model& model);
Manifest ReadManifest(const std::string& path);

// The list of an export's cases.
struct IndexEntry {
  std::string name, folder;
  bool is_graph = false;
};
std::string IndexText(const std::vector<IndexEntry>& entries);
std::vector<IndexEntry> ReadIndex(const std::string& path);
// The version of the suites that was the latest when the export was written.
int ReadSuiteVersion(const std::string& path);

// What a device says about itself beside its outputs. The profile is empty if it names none.
TargetInfo ReadDeviceInfo(const std::string& path);

}  // namespace lockstep
