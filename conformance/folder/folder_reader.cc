#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/files.h"
#include "conformance/cases/model/graph_cases.h"
#include "conformance/folder/case_folder.h"
#include "conformance/folder/graph_folder.h"
#include "conformance/folder/manifest.h"
#include "models/formats/npy.h"
#include "models/formats/tflite_reader.h"
#include "models/ops/check_calls.h"
#include "models/ops/size_limits.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

// A manifest could name one large file many times.
class ArrayReader {
 public:
  explicit ArrayReader(const fs::path& dir) : dir_(dir) {}

  Array Read(const std::string& name) {
    Array array = ReadNpy(dir_ / name);
    elements_ += array.size();
    if (elements_ > kMaxCaseElements) {
      throw InputError(fmt::format("{}: its arrays are past the limit of {} elements",
                                   dir_.string(), kMaxCaseElements));
    }
    return array;
  }

  std::vector<Array> Read(const std::vector<std::string>& names) {
    std::vector<Array> arrays;
    for (const std::string& name : names) arrays.push_back(Read(name));
    return arrays;
  }

  void Append(Op op, const ResultFiles& files, std::vector<CallResult>& results) {
    if (files.outputs.empty() || files.outputs[0].empty()) return;
    if (files.outputs.size() > Info(op).outputs.size() ||
        files.states.size() > StateNames(op).size()) {
      throw InputError(fmt::format("{}: it lists more outputs or states than {} has", dir_.string(),
                                   Info(op).short_name));
    }
    CallResult& result = results.emplace_back(CallResult{Read(files.outputs)});
    for (const std::string& state : files.states) {
      result.states.push_back(state.empty() ? std::nullopt : std::optional(Read(state)));
    }
  }

 private:
  fs::path dir_;
  int64_t elements_ = 0;
};

Model ReadModel(const std::string& path) {
  const MappedFile file(path, kMaxFileBytes);
  try {
    return ReadSingleOperator(file.bytes());
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

Case ReadCase(const fs::path& dir, const Manifest& manifest) {
  Case test = manifest.test;
  test.name = dir;
  test.model = ReadModel(dir / manifest.model_file);
  test.model.file_style = manifest.test.model.file_style;
  ArrayReader arrays(dir);
  for (const CallEntry& entry : manifest.calls) {
    Call& call = test.calls.emplace_back(Call{.reset = entry.reset});
    for (const auto& [index, file] : entry.writes) {
      call.writes.push_back({index, arrays.Read(file)});
    }
  }
  try {
    CheckCalls(test);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", dir.string(), error.what()));
  }
  return test;
}

// Those that an export's index lists, but that are not there.
void AddLostFolders(const fs::path& dir, std::vector<CaseSource>& sources) {
  for (const IndexEntry& entry : ReadIndex(dir / kIndexFile)) {
    if (IsCaseFolder(dir / entry.folder)) continue;
    sources.push_back({.name = dir / entry.folder,
                       .problem = fmt::format("{} lists this case ({}), but its folder is gone",
                                              kIndexFile, entry.name),
                       .lost = true});
  }
}

}  // namespace

Case ReadFolderCase(const std::string& dir) {
  return ReadCase(dir, ReadManifest(fs::path(dir) / kManifestFile));
}

CaseFolder ReadCaseFolder(const std::string& dir) {
  const Manifest manifest = ReadManifest(fs::path(dir) / kManifestFile);
  CaseFolder folder = {.test = ReadCase(dir, manifest),
                       .origin = manifest.test.name,
                       .extras = {.profile = manifest.profile,
                                  .explanation = manifest.explanation,
                                  .details = manifest.details}};
  FolderExtras& extras = folder.extras;
  if (manifest.model_file.ends_with(".circle")) extras.format = FileFormat::kCircle;
  ArrayReader expected(dir), actual(dir), lower(dir), upper(dir);
  for (const CallEntry& call : manifest.calls) {
    expected.Append(folder.test.model.op, call.expected, extras.expected);
    actual.Append(folder.test.model.op, call.actual, extras.actual);
    if (!call.lower.empty())
      extras.bounds.push_back({lower.Read(call.lower), upper.Read(call.upper)});
  }
  return folder;
}

// A folder that has lost its manifest is a damaged case, which must not drop out unnoticed.
bool IsCaseFolder(const std::string& dir) {
  std::error_code ignored;
  const auto has = [&](const char* name) { return fs::exists(fs::path(dir) / name, ignored); };
  const bool has_model = has("model.tflite") || has("model.circle");
  return has(kManifestFile) ? has_model || has("README.txt") : has_model && has("README.txt");
}

std::vector<std::string> FindCaseFolders(const std::string& dir) {
  if (IsCaseFolder(dir)) return {dir};
  std::vector<std::string> found;
  try {
    for (auto entry = fs::recursive_directory_iterator(dir); entry != fs::end(entry); ++entry) {
      if (!entry->is_directory()) continue;
      const bool hidden = entry->path().filename().string().starts_with('.');
      const bool is_case = !hidden && IsCaseFolder(entry->path());
      if (is_case) found.push_back(entry->path());
      if (hidden || is_case) entry.disable_recursion_pending();
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot read the folder {}: {}", dir, error.code().message()));
  }
  std::sort(found.begin(), found.end());
  return found;
}

std::vector<std::string> FindExports(const std::string& dir) {
  if (IsCaseFolder(dir)) return {};
  std::set<fs::path> indexes = {fs::path(dir) / kIndexFile};
  for (const fs::path folder : FindCaseFolders(dir))
    indexes.insert(folder.parent_path() / kIndexFile);
  std::vector<std::string> found;
  for (const fs::path& index : indexes) {
    if (std::error_code ignored; fs::exists(index, ignored)) found.push_back(index.parent_path());
  }
  return found;
}

std::vector<CaseSource> FolderCases(const std::string& dir) {
  std::vector<CaseSource> sources;
  for (const std::string& folder : FindCaseFolders(dir)) {
    try {
      if (IsGraphFolder(folder)) {
        sources.push_back(GraphSource(ReadGraphFolder(folder)));
        continue;
      }
      // Read once now, so that a damaged folder costs one case and not the run.
      ReadFolderCase(folder);
      sources.push_back({folder, [folder] { return ReadFolderCase(folder); }});
    } catch (const InputError& error) {
      if (folder == dir) throw;
      sources.push_back({.name = folder, .problem = error.what()});
    }
  }
  for (const std::string& exported : FindExports(dir)) AddLostFolders(exported, sources);
  if (sources.empty()) {
    throw InputError(
        fmt::format("{} is a folder, and no case folder (with a {}) is in it", dir, kManifestFile));
  }
  return sources;
}

}  // namespace lockstep
