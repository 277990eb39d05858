#include "conformance/judge/profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "models/base/error.h"
#include "models/base/files.h"
#include "models/base/toml_table.h"
#include "models/base/words.h"

namespace lockstep {
namespace {

using reference::Arithmetic;

constexpr std::pair<std::string_view, bool Arithmetic::*> kSwitches[] = {
    {"single_rounding", &Arithmetic::single_rounding},   {"micro_lstm", &Arithmetic::micro_lstm},
    {"int16_shift_path", &Arithmetic::int16_shift_path}, {"xnnpack_add", &Arithmetic::xnnpack_add},
    {"keep_infinity", &Arithmetic::keep_infinity},
};

Profile ReadProfile(const std::string& path) {
  return ParseProfile(ReadTextFile(path, kMaxTomlBytes), path);
}

}  // namespace

std::vector<std::string> Loosenings(const Profile& profile) {
  const Profile strict;
  std::vector<std::string> phrases;
  if (profile.add_tolerance > 0) phrases.emplace_back("quantized ADD may be off by one step");
  if (profile.flush_subnormals) phrases.emplace_back("float ADD may flush subnormals");
  if (profile.float_bits < strict.float_bits) {
    phrases.push_back(fmt::format("floats need only {} bits", profile.float_bits));
  }
  if (profile.activation_error > strict.activation_error) {
    phrases.push_back(fmt::format("sigmoid and tanh may be off by {}", profile.activation_error));
  }
  if (profile.weak_width > strict.weak_width) {
    phrases.push_back(fmt::format("bounds as wide as {} count as proof", profile.weak_width));
  }
  return phrases;
}

Profile ParseProfile(std::string_view toml, const std::string& origin) {
  TomlTable table = TomlTable::Parse(toml, origin);
  Profile profile = {.name = std::filesystem::path(origin).stem()};
  table.Read("name", profile.name);
  for (const auto& [key, member] : kSwitches) table.Read(key, profile.arithmetic.*member);
  table.Read("add_tolerance", profile.add_tolerance, 0, 1);
  table.Read("flush_subnormals", profile.flush_subnormals);
  table.Read("float_bits", profile.float_bits, 8, 24);
  table.Read("activation_error", profile.activation_error, 0, 0.1);
  table.Read("weak_width", profile.weak_width, 1e-6, 0.5);
  table.Read("full_weight_range", profile.full_weight_range);
  table.RefuseOtherKeys();
  return profile;
}

std::string ProfileText(const Profile& profile) {
  std::string text = fmt::format("format = 1\nname = {}\n", TomlString(profile.name));
  for (const auto& [key, member] : kSwitches) {
    text += fmt::format("{} = {}\n", key, profile.arithmetic.*member);
  }
  // Only if it is set, since `verify` compares this text with that of older certificates.
  if (profile.full_weight_range) text += "full_weight_range = true\n";
  return text + fmt::format(
                    "add_tolerance = {}\nflush_subnormals = {}\nfloat_bits = {}\n"
                    "activation_error = {}\nweak_width = {}\n",
                    profile.add_tolerance, profile.flush_subnormals, profile.float_bits,
                    profile.activation_error, profile.weak_width);
}

std::vector<Profile> BuiltInProfiles(const std::string& share) {
  std::vector<Profile> profiles;
  for (const auto& entry : std::filesystem::directory_iterator(share + "/profiles")) {
    if (entry.path().extension() == ".toml") profiles.push_back(ReadProfile(entry.path()));
  }
  std::ranges::sort(profiles, {}, &Profile::name);
  return profiles;
}

Profile LoadProfile(const std::string& name, const std::string& share) {
  std::vector<std::string> names;
  for (Profile& profile : BuiltInProfiles(share)) {
    if (profile.name == Folded(name)) return profile;
    names.push_back(profile.name);
  }
  if (name.find_first_of("./") == name.npos && !std::filesystem::exists(name)) {
    throw InputError(
        fmt::format("no profile '{}': give a file or one of {}", name, Join(names, ", ")));
  }
  return ReadProfile(name);
}

}  // namespace lockstep
