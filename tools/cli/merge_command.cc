#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/files.h"
#include "conformance/folder/case_folder.h"
#include "conformance/report/merge.h"
#include "fuzz/campaign/campaign_json.h"
#include "fuzz/campaign/campaign_report.h"
#include "tools/cli/report_flags.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

// The campaigns in a folder and in its shards' folders or, if there are none, its JSON files. A
// file stands for itself.
std::vector<std::string> ReportsIn(const fs::path& dir) {
  if (std::error_code ignored; !fs::is_directory(dir, ignored)) return {dir};
  std::vector<std::string> campaigns, others;
  for (auto entry = fs::recursive_directory_iterator(dir); entry != fs::end(entry); ++entry) {
    const std::string name = entry->path().filename();
    if (!name.starts_with("shard-")) entry.disable_recursion_pending();
    if (name.ends_with(".json"))
      (fuzz::IsStateFileName(name) ? campaigns : others).push_back(entry->path());
  }
  std::vector<std::string>& found = campaigns.empty() ? others : campaigns;
  if (found.empty())
    throw InputError(dir.string() + ": the folder holds no campaign and no report");
  std::ranges::sort(found);
  return found;
}

// Beside a shard's file, or where the shard wrote it. Empty if it is in neither place.
std::string FindFolder(const std::vector<FromFile<fuzz::Campaign>>& shards,
                       const std::string& name) {
  for (const auto& [path, shard] : shards) {
    for (const fs::path& dir : {fs::path(path).parent_path(), fs::path(shard.out)}) {
      if (IsCaseFolder(dir / name)) return dir / name;
    }
  }
  return "";
}

class MergeCommand : public Command {
 public:
  std::vector<Flag> Flags() override {
    return report_.With(
        {{"INPUT", &inputs_, "PATH", "Each shard's JSON file, or a campaign's folder", true},
         OutFolderFlag(&out_, "Copy a campaign's distinct findings there")});
  }

  // The shards' baseline. The first that can be read speaks for all.
  std::vector<std::string> ImpliedInputs() const override {
    for (const std::string& input : inputs_) {
      try {
        return {fuzz::ReadHeading(ReportsIn(input)[0]).baseline};
      } catch (const InputError&) {
        continue;  // Run says what is wrong with it.
      }
    }
    return {};
  }

  int Run(const Environment& environment) override {
    if (!out_.empty()) CreateFolder(out_);
    std::vector<std::string> files;
    for (const std::string& input : inputs_)
      std::ranges::move(ReportsIn(input), std::back_inserter(files));
    const fuzz::Heading first = fuzz::ReadHeading(files[0]);
    for (const std::string& file : std::span(files).subspan(1)) {
      const fuzz::Heading heading = fuzz::ReadHeading(file);
      const char* const other = heading.is_campaign != first.is_campaign ? "is from another command"
                                : heading.baseline != first.baseline && report_.baseline.empty()
                                    ? "has another baseline"
                                    : nullptr;
      if (other)
        throw InputError(fmt::format("{} does not go with {}: it {}", file, files[0], other));
    }
    if (first.is_campaign) return MergeCampaigns(files, environment);
    if (report_.baseline.empty()) report_.baseline = first.baseline;
    report_.RequireBaselineSpared();
    return MergeChecks(files, environment);
  }

 private:
  int MergeChecks(const std::vector<std::string>& files, const Environment& environment) const {
    if (!out_.empty()) throw InputError("--out is for campaigns, and these are reports of check");
    std::vector<FromFile<Report>> shards;
    for (const std::string& file : files) shards.push_back({file, LoadReport(file)});
    std::optional<Baseline> baseline;
    if (!report_.baseline.empty()) baseline.emplace(report_.baseline, shards[0].content);
    Report report = MergeReports(shards, baseline ? &*baseline : nullptr);
    if (baseline) {
      std::vector<CaseSource> listed;
      for (const CaseResults& results : report.cases) listed.push_back({results.name});
      baseline->RequireSharedCase(listed, {});
      report.baseline = baseline->Compare(report);
    }
    GroupMerged(shards, report);
    return report_.Publish(report, environment);
  }

  int MergeCampaigns(const std::vector<std::string>& files, const Environment& environment) {
    if (!report_.baseline.empty())
      throw InputError("a campaign takes no --baseline: run check on its findings");
    std::vector<FromFile<fuzz::Campaign>> shards;
    for (const std::string& file : files) shards.push_back({file, fuzz::LoadCampaign(file)});
    fuzz::Campaign campaign = fuzz::MergeCampaigns(shards);
    campaign.out = out_;
    std::map<std::string, std::string> folders;
    for (const fuzz::Finding& finding : campaign.results.findings.Distinct()) {
      const std::string name = fuzz::FolderName(finding);
      try {
        folders[name] = Gather(shards, name);
      } catch (const InputError& error) {
        campaign.trouble = error.what();
      }
    }
    return report_.Publish(campaign, folders, environment);
  }

  // Copies a finding's folder if --out asks for that, and returns where it is.
  std::string Gather(const std::vector<FromFile<fuzz::Campaign>>& shards,
                     const std::string& name) const {
    const std::string source = FindFolder(shards, name);
    if (out_.empty()) return source;
    if (source.empty()) {
      throw InputError(
          fmt::format("no shard's folder holds {}; merge without --out, or name the "
                      "shards' folders",
                      name));
    }
    CaseFolder folder = ReadCaseFolder(source);
    folder.test.name = folder.origin;
    const std::string copy = fs::path(out_) / name;
    WriteCaseFolder(copy, folder.test, folder.extras);
    return copy;
  }

  std::vector<std::string> inputs_;
  std::string out_;
  ReportFlags report_;
};

}  // namespace

std::unique_ptr<Command> MakeMergeCommand() { return std::make_unique<MergeCommand>(); }

}  // namespace lockstep
