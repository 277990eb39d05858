#include "conformance/judge/profile_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/files.h"
#include "base/toml_table.h"
#include "base/words.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxExtensions = 16;

// Returns the index among the names, which is `usual` if the key is not there.
size_t ReadOneOf(TomlTable& table, std::string_view key, std::span<const std::string_view> names,
                 size_t usual) {
  std::string name(names[usual]);
  table.Read(key, name);
  try {
    return Choose(Folded(name), names);
  } catch (const InputError& error) {
    table.Fail(key, fmt::format("is wrong: {}", error.what()));
  }
}

void ReadFormat(TomlTable& table, std::string_view key, FloatFormat& format) {
  format = static_cast<FloatFormat>(
      ReadOneOf(table, key, kFloatFormatNames, static_cast<size_t>(format)));
}

void ReadChoice(TomlTable& table, const OperatorRow& op, Profile& profile) {
  std::vector<const MethodChoice*> choices;
  std::vector<std::string_view> names;
  size_t made = 0;
  for (const MethodChoice& choice : Choices()) {
    if (choice.op != op.op) continue;
    if (choice.IsMadeIn(profile)) made = choices.size();
    choices.push_back(&choice);
    names.push_back(choice.name);
  }
  if (!choices.empty()) choices[ReadOneOf(table, op.name, names, made)]->MakeIn(profile);
}

Profile ReadKeys(TomlTable& table, const std::string& origin, Profile profile) {
  profile.name = fs::path(origin).stem();
  table.Read("name", profile.name);
  for (const Switch& key : Switches()) table.Read(key.key, key.of(profile));
  for (const OperatorRow& op : kOperators) ReadChoice(table, op, profile);
  table.Read("add_tolerance", profile.add_tolerance, 0, 1);
  ReadFormat(table, "value_format", profile.arithmetic.value_format);
  ReadFormat(table, "sum_format", profile.sum_format);
  table.Read("float_bits", profile.float_bits, 8, 24);
  table.Read("activation_error", profile.activation_error, 0, 0.1);
  table.Read("weak_width", profile.weak_width, 1e-6, 0.5);
  table.Read("full_weight_range", profile.full_weight_range);
  table.RefuseOtherKeys();
  if (profile.sum_format != FloatFormat::kFloat32 &&
      profile.sum_format != profile.arithmetic.value_format)
    table.Fail("sum_format", "must be float32, or the same as value_format");
  if (profile.has_narrow_floats() && profile.float_bits != Profile().float_bits)
    table.Fail("float_bits", "does not go with a value_format, which says how many bits there are");
  return profile;
}

std::vector<std::string> BuiltInNames(const std::string& share) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(share + "/profiles")) {
    if (entry.path().extension() == ".toml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

// A file's name is taken from `folder`.
std::string PathOf(const std::string& name, const fs::path& folder, const std::string& share) {
  const std::vector<std::string> names = BuiltInNames(share);
  if (std::ranges::count(names, Folded(name)) > 0)
    return fmt::format("{}/profiles/{}.toml", share, Folded(name));
  std::error_code ignored;
  if (name.find_first_of("./") == name.npos && !fs::exists(folder / name, ignored)) {
    throw InputError(
        fmt::format("no profile '{}': give a file or one of {}", name, Join(names, ", ")));
  }
  return folder / name;
}

// `heirs` are the files that extend this one.
Profile ReadProfile(const std::string& path, const std::string& share,
                    std::vector<fs::path> heirs) {
  TomlTable table = TomlTable::Parse(ReadTextFile(path, kMaxTomlBytes), path);
  const std::string absent(1, '\0');
  std::string parent = absent;
  table.Read("extends", parent);
  if (parent == absent) return ReadKeys(table, path, {});
  if (parent.empty()) table.Fail("extends", "must name a profile");
  try {
    parent = PathOf(parent, fs::path(path).parent_path(), share);
  } catch (const InputError& error) {
    table.Fail("extends", fmt::format("is wrong: {}", error.what()));
  }
  heirs.emplace_back(path);
  std::error_code ignored;
  if (!fs::exists(parent, ignored)) table.Fail("extends", "names no file: " + parent);
  const auto is_parent = [&](const fs::path& heir) {
    return fs::equivalent(heir, parent, ignored);
  };
  if (std::ranges::any_of(heirs, is_parent))
    table.Fail("extends", "leads in a circle, back to " + parent);
  if (heirs.size() > kMaxExtensions)
    table.Fail("extends", fmt::format("goes through more than {} files", kMaxExtensions));
  return ReadKeys(table, path, ReadProfile(parent, share, heirs));
}

}  // namespace

std::vector<std::string> KeyLines(const Profile& profile) {
  std::vector<std::string> lines;
  const auto add = [&](std::string_view key, const auto& value) {
    lines.push_back(fmt::format("{} = {}", key, value));
  };
  Profile switches = profile;
  for (const Switch& key : Switches()) add(key.key, key.of(switches));
  for (const MethodChoice& choice : Choices()) {
    if (choice.IsMadeIn(profile)) add(RowOf(choice.op).name, TomlString(std::string(choice.name)));
  }
  add("full_weight_range", profile.full_weight_range);
  add("add_tolerance", profile.add_tolerance);
  add("value_format", TomlString(std::string(FormatName(profile.arithmetic.value_format))));
  add("sum_format", TomlString(std::string(FormatName(profile.sum_format))));
  add("float_bits", profile.float_bits);
  add("activation_error", profile.activation_error);
  add("weak_width", profile.weak_width);
  return lines;
}

// `verify` compares this text with that of older certificates. So the first release's keys stand
// in its order, and later ones only if they are set.
std::string ProfileText(const Profile& profile) {
  constexpr std::string_view kFirstKeys[] = {
      "single_rounding",  "micro_lstm",    "int16_shift_path", "xnnpack_add",
      "keep_infinity",    "add_tolerance", "flush_subnormals", "float_bits",
      "activation_error", "weak_width"};
  const std::vector<std::string> lines = KeyLines(profile);
  std::vector<std::string> later = ChangedKeys({}, profile);
  std::string text = fmt::format("format = 1\nname = {}\n", TomlString(profile.name));
  for (const std::string_view key : kFirstKeys) {
    const auto has_key = [&](const std::string& line) { return line.starts_with(key); };
    text += *std::ranges::find_if(lines, has_key) + '\n';
    std::erase_if(later, has_key);
  }
  for (const std::string& line : later) text += line + '\n';
  return text;
}

Profile ParseProfile(std::string_view toml, const std::string& origin) {
  TomlTable table = TomlTable::Parse(toml, origin);
  return ReadKeys(table, origin, {});
}

std::vector<Profile> BuiltInProfiles(const std::string& share) {
  std::vector<Profile> profiles;
  for (const std::string& name : BuiltInNames(share)) profiles.push_back(LoadProfile(name, share));
  return profiles;
}

Profile LoadProfile(const std::string& name, const std::string& share) {
  Profile profile = ReadProfile(PathOf(name, "", share), share, {});
  // A reader takes a built-in name on trust, so a file with other keys does not get it.
  const std::string claimed = Join(Split(Folded(profile.name), kWhitespace), " ");
  if (std::ranges::count(BuiltInNames(share), claimed) > 0 &&
      !ChangedKeys(ReadProfile(PathOf(claimed, "", share), share, {}), profile).empty())
    profile.name = "modified-" + claimed;
  return profile;
}

}  // namespace lockstep
