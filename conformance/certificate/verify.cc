// Trusts nothing in the folder but as a claim: it judges the outputs again, and holds the facts
// that the documents state against that.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/checksums.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/files.h"
#include "base/words.h"
#include "conformance/certificate/certify.h"
#include "conformance/certificate/documents.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kMaxClaimBytes = 1 << 20, kMaxTextBytes = 1 << 22, kMaxResultsBytes = 1 << 27;

std::string Read(const fs::path& path, int64_t max_bytes) {
  const Bytes bytes = ReadFile(path, max_bytes);
  return {bytes.begin(), bytes.end()};
}

// A status and a digest, by case.
using Rows = std::multimap<std::string, std::pair<std::string, std::string>>;

Rows RowsOf(std::string_view results) {
  Rows rows;
  for (const std::string_view line : Split(results, "\r\n")) {
    std::vector<std::string_view> cells = Split(line.substr(0, 1000), "\t", /*keep_empty=*/true);
    cells.resize(3);
    rows.emplace(cells[0], std::pair(cells[1], cells[2]));
  }
  return rows;
}

class Verifier {
 public:
  explicit Verifier(const std::string& dir) : dir_(dir) {}

  Verification Verify(RunOptions options, const SuiteLookup& lookup) && {
    result_.has_unfinished_run = fs::exists(dir_ / kUnfinishedFolder);
    Claim claim;
    if (!Try([&] { claim = ReadClaim(); })) return std::move(result_);
    const std::vector<CaseSource> sources = lookup(claim);
    Rows listed;
    const bool has_list =
        Try([&] { listed = RowsOf(Read(dir_ / kResultsFile, kMaxResultsBytes)); });
    for (const auto& [name, row] : listed) {
      if (row.first == StatusName(Status::kInconclusive)) options.inconclusive.insert(name);
    }
    JudgedRun run;
    if (!Try([&] { run = JudgeRun(claim, sources, dir_, options); })) {
      return std::move(result_);
    }

    std::ranges::copy(run.problems, std::back_inserter(result_.problems));
    const auto documents = Documents(claim, run);
    std::set<std::string> files(run.files.begin(), run.files.end());
    // The results first, since they name the cases.
    if (has_list) CompareResults(std::move(listed), RowsOf(documents.at(kResultsFile)));
    Try([&] { CompareDocuments(claim, run); });
    for (const auto& [name, text] : documents) files.insert(name);
    std::string checksums;
    Try([&] {
      checksums = Read(dir_ / kChecksumsFile, kMaxClaimBytes);
      CompareChecksums(checksums, files);
    });
    FindStrangers(files);
    result_.certificate = {std::move(run), documents.at(kTextFile), Sha256(checksums)};
    return std::move(result_);
  }

 private:
  template <typename... Arguments>
  void Problem(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    result_.problems.push_back(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  // A file that is missing or damaged is a finding, not bad usage.
  bool Try(const std::function<void()>& action) {
    try {
      action();
      return true;
    } catch (const InputError& error) {
      Problem("{}", error.what());
      return false;
    }
  }

  Claim ReadClaim() const {
    Claim claim = ParseClaim(Read(dir_ / kJsonFile, kMaxClaimBytes));
    // Without its version, a name would mean another suite after an upgrade.
    if (claim.suite.find('@') == claim.suite.npos) throw InputError("the suite has no version");
    claim.profile_toml = Read(dir_ / kProfileFile, kMaxClaimBytes);
    claim.waivers_toml = Read(dir_ / kWaiversFile, kMaxClaimBytes);
    return claim;
  }

  void CompareDocuments(const Claim& claim, const JudgedRun& run) {
    const std::string wrong = WrongFactInJson(Read(dir_ / kJsonFile, kMaxClaimBytes), claim, run);
    if (!wrong.empty()) Problem("in {}, {:.200}", kJsonFile, wrong);
    const std::string missing =
        CertificateText(claim, run).LineMissingFrom(Read(dir_ / kTextFile, kMaxTextBytes));
    if (!missing.empty()) Problem("{} does not say '{:.200}'", kTextFile, missing);
  }

  void CompareResults(Rows listed, const Rows& right) {
    for (const auto& [name, row] : right) {
      const auto node = listed.extract(name);
      if (row.first == "missing") {
        Problem("missing: no outputs are stored for {}", name);
      } else if (!node) {
        Problem("missing: {} leaves out {}", kResultsFile, name);
      } else if (node.mapped().first != row.first) {
        Problem("wrong verdict: listed as {}, but its outputs give {}: {}", node.mapped().first,
                row.first, name);
      } else if (node.mapped().second != row.second) {
        Problem("changed: the outputs are not those listed for {}", name);
      }
    }
    for (const auto& [name, row] : listed) {
      Problem("{} lists a case twice, or one that is not in the suite or the scope: {}",
              kResultsFile, name);
    }
  }

  void CompareChecksums(std::string_view checksums, std::set<std::string> files) {
    for (const auto& [file, digest] : ParseChecksums(checksums)) {
      if (files.erase(file) == 0) {
        Problem("{} has a line that does not belong: {:.200}", kChecksumsFile, file);
      } else if (fs::is_regular_file(dir_ / file) && Sha256OfFile(dir_ / file) != digest) {
        const bool is_converted = !file.starts_with(kOutputsFolder) &&
                                  Read(dir_ / file, kMaxResultsBytes).ends_with("\r\n");
        Problem(
            "changed: {} does not match {}{}", file, kChecksumsFile,
            is_converted ? ". It has CRLF line ends: copy the folder without converting them" : "");
      }
    }
    for (const std::string& file : files) Problem("{} leaves out {}", kChecksumsFile, file);
  }

  void FindStrangers(std::set<std::string> files) {
    files.insert({kChecksumsFile, kOutputsFolder, kUnfinishedFolder});
    std::set<std::string> strangers;
    for (const fs::path& folder : {fs::path(), fs::path(kOutputsFolder)}) {
      if (!fs::is_directory(dir_ / folder)) continue;
      for (const fs::directory_entry& entry : fs::directory_iterator(dir_ / folder)) {
        const std::string name = folder / entry.path().filename();
        if (!files.contains(name)) strangers.insert(name);
      }
    }
    for (const std::string& name : strangers) Problem("{} is no part of the certificate", name);
  }

  fs::path dir_;
  Verification result_;
};

}  // namespace

Verification Verify(const std::string& dir, const RunOptions& options, const SuiteLookup& lookup) {
  const auto has = [&](const char* name) { return fs::exists(fs::path(dir) / name); };
  if (!fs::is_directory(dir)) throw InputError(dir + " is not a folder");
  if (!has(kJsonFile) && !has(kChecksumsFile) && !has(kTextFile)) {
    if (!has(kUnfinishedFolder)) throw InputError(dir + " holds no certificate");
    return {.problems = {"missing: the run has not finished; the same `certify` resumes it"}};
  }
  try {
    return Verifier(dir).Verify(options, lookup);
  } catch (const LaterFormat& later) {
    throw InputError(fmt::format("{} has {}, which needs a later Lockstep", dir, later.name));
  }
}

}  // namespace lockstep
