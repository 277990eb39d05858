#include "conformance/folder/files_target.h"

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "base/error.h"
#include "conformance/folder/case_folder.h"
#include "conformance/folder/device_outputs.h"
#include "conformance/folder/graph_folder.h"
#include "conformance/folder/manifest.h"
#include "conformance/judge/evidence.h"
#include "models/formats/tflite_writer.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// Outputs say nothing about a case unless they were computed from its very bytes.
bool IsSameCase(Case stored, const Case& test) {
  stored.model.version = test.model.version;  // earlier releases wrote lower ones
  return stored.calls == test.calls && WriteModel(stored.model) == WriteModel(test.model);
}

class FilesTarget : public Target {
 public:
  explicit FilesTarget(const fs::path& dir) {
    if (Exists(dir / kIndexFile)) {
      for (const IndexEntry& entry : ReadIndex(dir / kIndexFile)) {
        folders_.emplace(entry.name, dir / entry.folder);
      }
    } else {
      for (const std::string& folder : FindCaseFolders(dir)) {
        folders_.emplace(OriginOf(folder), folder);
      }
    }
    if (folders_.empty()) throw InputError(fmt::format("{} holds no exported case", dir.string()));
    info_ =
        Exists(dir / kDeviceFile) ? ReadDeviceInfo(dir / kDeviceFile) : TargetInfo{.profile = ""};
    if (info_.profile.empty()) info_.profile = ExportedProfile();
    info_.name = std::string(kFilesPrefix) + dir.string();
    // Whatever was exported was asked of the device, so only a scope or unsupported.txt declines.
    if (!info_.scope) info_.identity[kOperatorsKey] = "yes";
  }

  const TargetInfo& info() const override { return info_; }
  void Restart() override {}

  Outcome Run(const Case& test) override {
    try {
      const fs::path folder = FolderOf(test.name);
      if (folder.empty()) return {Ending::kDeclined, kNotExported};
      if (!IsSameCase(ReadFolderCase(folder), test)) {
        return {Ending::kError, fmt::format("{} holds another model or other inputs than this case",
                                            folder.string())};
      }
      const std::optional<Outcome> ending = ReadDeviceEnding(folder);
      return ending ? *ending : ReadDeviceOutputs(folder, test);
    } catch (const InputError& error) {
      return {Ending::kError, error.what()};
    }
  }

  GraphOutcome RunGraph(const GraphJob& job) override {
    const fs::path folder = FolderOf(job.case_name);
    return folder.empty() ? GraphOutcome{Ending::kDeclined, kNotExported}
                          : ReadGraphOutputs(folder, job);
  }

 private:
  // A case that was read from a folder goes by that folder's path. Empty if it was not exported.
  fs::path FolderOf(const std::string& name) const {
    if (name.empty()) return {};
    auto found = folders_.find(name);
    if (found == folders_.end() && IsCaseFolder(name)) found = folders_.find(OriginOf(name));
    return found == folders_.end() ? fs::path() : found->second;
  }

  // A damaged folder fails when its case is run.
  std::string ExportedProfile() const {
    for (const auto& [name, folder] : folders_) {
      try {
        return ReadManifest(folder / kManifestFile).profile;
      } catch (const InputError&) {
      }
    }
    return TargetInfo().profile;
  }

  static std::string OriginOf(const fs::path& folder) {
    return IsGraphFolder(folder) ? OriginOfGraph(folder)
                                 : ReadManifest(folder / kManifestFile).test.name;
  }

  TargetInfo info_;
  std::map<std::string, fs::path> folders_;  // by the name of their case
};

}  // namespace

std::optional<int> SuiteVersionOfTarget(const std::string& name) {
  if (!name.starts_with(kFilesPrefix)) return std::nullopt;
  const fs::path index = fs::path(name.substr(kFilesPrefix.size())) / kIndexFile;
  return Exists(index) ? std::optional(ReadSuiteVersion(index)) : std::nullopt;
}

std::unique_ptr<Target> OpenFilesTarget(const std::string& dir) {
  if (dir.empty()) throw InputError("files: needs a DIR after it");
  return std::make_unique<FilesTarget>(dir);
}

}  // namespace lockstep
