// Trusts nothing in the folder but as a claim: it makes every document again, and compares.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/digest.h"
#include "base/error.h"
#include "base/files.h"
#include "base/words.h"
#include "conformance/certificate/certify.h"
#include "conformance/certificate/documents.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kMaxClaimBytes = 1 << 20, kMaxDocumentBytes = 1 << 26;

std::string Read(const fs::path& path, int64_t max_bytes) {
  const Bytes bytes = ReadFile(path, max_bytes);
  return {bytes.begin(), bytes.end()};
}

std::string FirstDifference(const std::string& file, std::string_view stored,
                            std::string_view right) {
  const size_t at = std::ranges::mismatch(stored, right).in1 - stored.begin();
  const size_t start = stored.substr(0, at).rfind('\n') + 1;
  const auto line = [&](std::string_view text) {
    return text.substr(start, std::min<size_t>(text.find('\n', start) - start, 200));
  };
  return fmt::format("{}, line {}, says '{}' where the rest of the folder gives '{}'", file,
                     std::ranges::count(stored.substr(0, at), '\n') + 1, line(stored), line(right));
}

// A status and a digest, by case.
std::map<std::string_view, std::vector<std::string_view>> Rows(std::string_view results) {
  std::map<std::string_view, std::vector<std::string_view>> rows;
  for (const std::string_view line : Split(results, "\r\n")) {
    std::vector<std::string_view> cells = Split(line.substr(0, 1000), "\t", /*keep_empty=*/true);
    cells.resize(3);
    rows[cells[0]] = {cells[1], cells[2]};
  }
  return rows;
}

class Verifier {
 public:
  explicit Verifier(const std::string& dir) : dir_(dir) {}

  Verification Verify(const RunOptions& options, const SuiteLookup& lookup) && {
    result_.has_unfinished_run = fs::exists(dir_ / kUnfinishedFolder);
    Claim claim;
    if (!Try([&] { claim = ReadClaim(); })) return std::move(result_);
    const std::vector<CaseSource> sources = lookup(claim);
    JudgedRun run;
    if (!Try([&] { run = JudgeRun(claim, sources, dir_, options); })) {
      return std::move(result_);
    }

    result_.problems = run.problems;
    const auto documents = Documents(claim, run);
    std::set<std::string> files(run.files.begin(), run.files.end());
    // The results first, since they name the cases.
    Try([&] { CompareResults(documents.at(kResultsFile)); });
    for (const auto& document : documents) {
      files.insert(document.first);
      if (document.first != kResultsFile) Try([&] { Compare(document.first, document.second); });
    }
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

  void Compare(const std::string& file, const std::string& right) {
    const std::string stored = Read(dir_ / file, kMaxDocumentBytes);
    if (stored == right) return;
    if (stored.find('\r') != stored.npos) {
      Problem("{} has CRLF line ends: copy the folder again, without converting them", file);
    } else {
      Problem("{}", FirstDifference(file, stored, right));
    }
  }

  void CompareResults(const std::string& right) {
    const std::string stored = Read(dir_ / kResultsFile, kMaxDocumentBytes);
    const size_t earlier = result_.problems.size();
    auto listed = Rows(stored);
    for (const auto& [name, cells] : Rows(right)) {
      const auto node = listed.extract(name);
      if (cells[0] == "missing") {
        Problem("missing: no outputs are stored for {}", name);
      } else if (!node) {
        Problem("missing: {} leaves out {}", kResultsFile, name);
      } else if (node.mapped()[0] != cells[0]) {
        Problem("wrong verdict: listed as {}, but its outputs give {}: {}", node.mapped()[0],
                cells[0], name);
      } else if (node.mapped()[1] != cells[1]) {
        Problem("changed: the outputs are not those listed for {}", name);
      }
    }
    for (const auto& [name, cells] : listed) {
      Problem("{} lists a case that is not in the suite or the scope: {}", kResultsFile, name);
    }
    if (result_.problems.size() == earlier) Compare(kResultsFile, right);
  }

  void CompareChecksums(std::string_view checksums, std::set<std::string> files) {
    for (const std::string_view line : Split(checksums, "\r\n")) {
      const std::vector<std::string_view> words = Split(line, " *");
      const std::string file = words.size() == 2 ? fs::path(words[1]).lexically_normal() : "";
      if (files.erase(file) == 0) {
        Problem("{} has a line that does not belong: {:.200}", kChecksumsFile, line);
      } else if (fs::is_regular_file(dir_ / file) && Sha256OfFile(dir_ / file) != words[0]) {
        Problem("changed: {} does not match {}", file, kChecksumsFile);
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
