#include "conformance/judge/waivers.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/files.h"
#include "base/toml_table.h"
#include "base/words.h"

namespace lockstep {
namespace {

bool IsBlank(const std::string& text) { return text.find_first_not_of(kWhitespace) == text.npos; }

Waiver ReadWaiver(TomlTable& table, std::string default_id) {
  Waiver waiver = {.id = std::move(default_id)};
  std::string cases;
  std::vector<std::string> kinds;
  table.Read("id", waiver.id);
  table.Read("reason", waiver.reason);
  table.Read("cases", cases);
  table.Read("targets", waiver.targets);
  table.Read("failure", kinds);
  table.Read("message", waiver.message);
  table.Read("max_error", waiver.max_error, 0, INFINITY);
  table.RefuseOtherKeys();
  if (IsBlank(waiver.reason)) table.Fail("reason", "is required: say why this failure is accepted");
  const char* key = "cases";
  try {
    waiver.cases = Selection(cases);
    key = "failure";
    for (const std::string& kind : kinds) {
      waiver.kinds.push_back(static_cast<FailureKind>(Choose(Folded(kind), kFailureKindNames)));
    }
  } catch (const InputError& error) {
    table.Fail(key, fmt::format("is wrong: {}", error.what()));
  }
  if (waiver.cases.text().empty()) table.Fail("cases", "is required: select the waived cases");
  return waiver;
}

std::string ListLine(std::string_view key, const std::vector<std::string>& items) {
  std::vector<std::string> literals;
  for (const std::string& item : items) literals.push_back(TomlString(item));
  return items.empty() ? "" : fmt::format("{} = [{}]\n", key, Join(literals, ", "));
}

}  // namespace

bool Waiver::AppliesTo(const std::vector<std::string_view>& names) const {
  bool names_any = false, named = false;
  for (std::string_view entry : targets) {
    const bool leaves_out = entry.starts_with('!');
    entry.remove_prefix(leaves_out);
    const bool matches =
        std::ranges::count(names, entry) || std::ranges::count(names, Folded(entry));
    if (leaves_out && matches) return false;
    names_any |= !leaves_out;
    named |= matches;
  }
  return named || !names_any;
}

bool Waiver::ExpectsDamage(const Traits& traits) const {
  return std::ranges::count(kinds, FailureKind::kMemory) > 0 && cases.Matches(traits);
}

bool Waiver::Covers(const Traits& traits, const Failure& failure) const {
  // A limit on the error says that the waiver is about small errors, not about crashes.
  const bool small_enough =
      std::isinf(max_error) || (IsNumeric(failure.kind) && failure.max_error <= max_error);
  return small_enough && (kinds.empty() || std::ranges::count(kinds, failure.kind) > 0) &&
         failure.message.find(message) != std::string::npos && cases.Matches(traits);
}

std::vector<Waiver> ParseWaivers(std::string_view toml, const std::string& origin) {
  TomlTable file = TomlTable::Parse(toml, origin);
  std::vector<Waiver> waivers;
  std::set<std::string> ids;
  for (TomlTable& table : file.Tables("waiver")) {
    waivers.push_back(ReadWaiver(table, fmt::format("#{}", waivers.size() + 1)));
    if (!ids.insert(waivers.back().id).second) table.Fail("id", "is that of an earlier waiver");
  }
  file.RefuseOtherKeys();
  return waivers;
}

std::vector<Waiver> LoadWaivers(const std::string& path) {
  return ParseWaivers(ReadTextFile(path, kMaxTomlBytes), path);
}

std::string WaiversText(const std::vector<Waiver>& waivers) {
  std::string text = "format = 1\n";
  for (const Waiver& waiver : waivers) {
    std::vector<std::string> kinds;
    for (const FailureKind kind : waiver.kinds) kinds.emplace_back(FailureKindName(kind));
    text += fmt::format("\n[[waiver]]\nid = {}\nreason = {}\ncases = {}\n", TomlString(waiver.id),
                        TomlString(waiver.reason), TomlString(waiver.cases.text()));
    text += ListLine("targets", waiver.targets) + ListLine("failure", kinds);
    if (!waiver.message.empty()) text += fmt::format("message = {}\n", TomlString(waiver.message));
    if (!std::isinf(waiver.max_error)) text += fmt::format("max_error = {}\n", waiver.max_error);
  }
  return text;
}

}  // namespace lockstep
