#include "conformance/certificate/certify.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>

#include "base/checksums.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/files.h"
#include "base/redaction.h"
#include "base/words.h"
#include "conformance/cases/suites/suite.h"
#include "conformance/certificate/documents.h"
#include "conformance/judge/profile_file.h"
#include "models/ops/size_limits.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr char kClaimFile[] = "claim.json";
// The checksums go and come last, so whatever is in the folder is listed there or in unfinished/.
constexpr std::string_view kEntries[] = {kTextFile,      kResultsFile, kProfileFile,  kWaiversFile,
                                         kOutputsFolder, kJsonFile,    kChecksumsFile};

// Checksums alone are not enough: the user may have a SHA256SUMS of their own.
bool HoldsClaim(const fs::path& file) try {
  ParseClaim(ReadTextFile(file, kMaxFileBytes));
  return true;
} catch (const InputError&) {
  return false;
} catch (const LaterFormat&) {
  return true;
}

void RequireOurs(const fs::path& dir) {
  Checksums ours;
  const fs::path work = dir / kUnfinishedFolder;
  const bool was_moving = fs::exists(work / kChecksumsFile) && HoldsClaim(work / kClaimFile);
  for (const fs::path& list : {dir / kChecksumsFile, work / kChecksumsFile}) {
    if (!fs::exists(list) || !(was_moving || HoldsClaim(dir / kJsonFile))) continue;
    ours.emplace(kChecksumsFile, "");
    ours.merge(ParseChecksums(ReadTextFile(list, kMaxFileBytes)));
  }
  if (const std::string reason = FindForeignFile(dir, ours, kUnfinishedFolder); !reason.empty())
    throw InputError(fmt::format("{}: {}. That is no part of a certificate, so name a new folder",
                                 dir.string(), reason));
}

void Begin(const Claim& claim, const fs::path& work) {
  const std::string json = ClaimJson(claim);
  if (!fs::exists(work / kClaimFile)) {
    fs::create_directory(work);
    for (const fs::directory_entry& entry : fs::directory_iterator(work)) {
      if (entry.path().extension() == ".tmp") continue;  // of a claim that was being written
      throw InputError(work.string() + " holds files of unknown origin: remove it to start again");
    }
    WriteFile(work / kClaimFile, json);
  } else if (ReadTextFile(work / kClaimFile, kMaxFileBytes) != json) {
    throw InputError(work.string() +
                     " holds a run of another binary, suite, scope, profile or waivers: remove it "
                     "to start again");
  }
  fs::create_directory(work / kOutputsFolder);
}

// Returns the checksums.
std::string WriteDocuments(const std::map<std::string, std::string>& documents,
                           const std::vector<std::string>& outputs, const fs::path& work) {
  std::set<std::string> files(outputs.begin(), outputs.end());
  // A run that was killed can leave a temporary file.
  for (const fs::directory_entry& entry : fs::directory_iterator(work / kOutputsFolder)) {
    if (!files.contains(kOutputsFolder / entry.path().filename())) fs::remove(entry);
  }
  for (const auto& [name, text] : documents) {
    WriteFile(work / name, text);
    files.insert(name);
  }
  std::string checksums;
  for (const std::string& file : files) {
    checksums += fmt::format("{}  {}\n", Sha256OfFile(work / file), file);
  }
  WriteFile(work / kChecksumsFile, checksums);
  return checksums;
}

// Needs no space, so a full disk cannot cost the earlier certificate.
void MoveIntoPlace(const fs::path& work, const fs::path& dir) {
  RequireOurs(dir);  // again, as the run may have been long
  for (const std::string_view name : kEntries) fs::remove_all(dir / name);
  for (const std::string_view name : kEntries) fs::rename(work / name, dir / name);
  fs::remove_all(work);
}

std::string CannotWrite(const std::string& dir, const fs::filesystem_error& error) {
  return fmt::format("cannot write the folder {}: {}", dir, error.code().message());
}

Certificate Finish(const Claim& claim, JudgedRun& run, const fs::path& dir) {
  try {
    const auto documents = Documents(claim, run);
    const std::string checksums = WriteDocuments(documents, run.files, dir / kUnfinishedFolder);
    MoveIntoPlace(dir / kUnfinishedFolder, dir);
    return {std::move(run), documents.at(kTextFile), Sha256(checksums)};
  } catch (const InputError& error) {
    run.report.unfinished = error.what();
  } catch (const fs::filesystem_error& error) {
    run.report.unfinished = CannotWrite(dir, error);
  }
  throw Unfinished(std::move(run.report));
}

// A certificate goes to a customer, so it names no command and no folder.
TargetInfo ForCustomers(TargetInfo target) {
  const size_t argument = target.name.find(':') + 1;
  const fs::path path = fs::path(target.name.substr(argument)).lexically_normal();
  const bool is_command = target.identity.erase("command") > 0;
  target.name.resize(argument);
  if (!is_command) target.name += (path.has_filename() ? path : path.parent_path()).filename();
  for (auto& [key, value] : target.identity) value = WithoutFolders(value);
  return target;
}

// As `verify` will read it, since JSON holds only UTF-8.
Claim AsStored(Claim claim) {
  claim.target = ForCustomers(claim.target);
  Claim stored = ParseClaim(ClaimJson(claim));
  stored.profile_toml = claim.profile_toml;
  stored.waivers_toml = claim.waivers_toml;
  return stored;
}

}  // namespace

std::vector<CaseSource> PublishedSuite(const Claim& claim) {
  SuiteId suite = SuiteId::Parse(claim.suite);
  const Profile profile = ParseProfile(claim.profile_toml, kProfileFile);
  suite.full_weight_range = profile.full_weight_range;
  suite.micro_lstm = profile.arithmetic.micro_lstm;
  suite.with_graphs = TargetRecord(claim.target).TakesGraphs();
  return SuiteCases(suite);
}

Certificate Certify(const Claim& given, const std::string& dir, const RunOptions& options,
                    const SuiteLookup& lookup) {
  Claim claim = AsStored(given);
  const std::vector<CaseSource> sources = lookup(claim);
  try {
    fs::create_directories(dir);
    const Descriptor lock = Lock(dir, dir + " is in use by another run of `certify`");
    RequireOurs(dir);
    const fs::path work = fs::path(dir) / kUnfinishedFolder;
    Begin(claim, work);
    JudgedRun run = JudgeRun(claim, sources, work, options);
    if (run.report.cases.empty()) {
      fs::remove_all(work);
      throw InputError("nothing to certify: no valid case of the suite is in the scope");
    }
    claim.resumed_cases = run.resumed_cases;
    return Finish(claim, run, dir);
  } catch (const fs::filesystem_error& error) {
    throw InputError(CannotWrite(dir, error));
  }
}

}  // namespace lockstep
