#include "tools/cli/ownership.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/files.h"
#include "base/json.h"
#include "base/toml_table.h"
#include "base/words.h"
#include "conformance/judge/profile_file.h"
#include "conformance/run/identify/identify.h"

namespace lockstep {
namespace {

bool Has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

// Keys that each command's JSON has had in every release, and the value of "command".
constexpr std::string_view kJsonMarks[] = {
    "format lockstep command=check",  "format lockstep command=fuzz",
    "format profile command=explain", "format model operators",
    "format results speeds untimed",  "format results suite seed cases"};

// Stops as soon as it knows, since a report can have a hundred megabytes.
bool IsJsonReport(std::string_view text) {
  struct Found {};
  std::set<std::string, std::less<>> seen;
  const auto is_complete = [&](std::string_view marks) {
    return std::ranges::all_of(Split(marks, " "), [&](auto mark) { return seen.contains(mark); });
  };
  bool in_command = false;
  const auto look = [&](int depth, Json::parse_event_t event, const Json& json) {
    if (depth != 1 || !json.is_string()) return depth == 0;
    const bool is_key = event == Json::parse_event_t::key;
    if (is_key || in_command) seen.insert((is_key ? "" : "command=") + json.get<std::string>());
    in_command = is_key && json == "command";
    if (std::ranges::any_of(kJsonMarks, is_complete)) throw Found();
    return in_command;
  };
  try {
    std::ignore = Json::parse(text, look, /*allow_exceptions=*/false);
    return false;
  } catch (const Found&) {
    return true;
  }
}

bool IsReport(std::string_view text) {
  const std::string_view head = text.substr(0, 500);
  const std::string_view line = head.substr(0, head.find_first_of("\r\n"));
  if (line == "<!doctype html>") return Has(head, "<title>Lockstep report</title>");
  if (line.starts_with("<?xml")) return Has(head, R"(<testsuites name="lockstep")");
  return line == "## Lockstep passed" || line == "## Lockstep failed" ||
         line == "## Lockstep proved nothing" || IsJsonReport(text);
}

// People edit profiles, so one is ours only while it is to the letter as `identify` left it.
bool IsIdentifiedProfile(std::string_view text) try {
  if (text.size() > kMaxTomlBytes || !text.starts_with("# ")) return false;
  const std::string_view heading = text.substr(2, text.find('\n') - 2);
  const std::string target(heading.substr(0, heading.rfind(": ")));
  return text == IdentifiedProfileText(target, ParseProfile(text, ""));
} catch (const InputError&) {
  return false;
}

// A firmware with a main of its own has no note, but the name of our start-up code.
bool IsFirmware(std::string_view text) {
  return text.starts_with("\177ELF") &&
         (Has(text, "lockstep runner on ") || Has(text, "lockstep/firmware/boards/start.c"));
}

// The script of a job in Slurm, or what the job that merges has printed.
bool IsJobFile(std::string_view text) {
  return (text.starts_with("#!/bin/bash\nexec ") && Has(text, " --out ") &&
          Has(text, " --json ")) ||
         text.starts_with("Campaign with seed ") || text.starts_with("lockstep: ");
}

struct Recognizer {
  bool (*is_ours)(std::string_view);
  const char* otherwise;
};

// By Product.
constexpr Recognizer kRecognizers[] = {{IsReport, "no report of Lockstep's"},
                                       {IsIdentifiedProfile, "no profile as `identify` writes it"},
                                       {IsFirmware, "no firmware that Lockstep has built"},
                                       {IsJobFile, "no file of a campaign"}};

}  // namespace

bool IsReplaceable(const std::string& path, Product product) try {
  std::error_code ignored;
  if (FileBehind(path).empty() || !std::filesystem::exists(path, ignored)) return true;
  const MappedFile file(path, kMaxFileBytes);
  const std::string_view text = file.text();
  return text.empty() || kRecognizers[static_cast<int>(product)].is_ours(text);
} catch (const InputError&) {
  return false;
}

void RequireReplaceable(const std::string& path, Product product) {
  if (IsReplaceable(path, product)) return;
  throw InputError(
      fmt::format("{}: this would overwrite what is {}; name another file, or remove it", path,
                  kRecognizers[static_cast<int>(product)].otherwise));
}

}  // namespace lockstep
