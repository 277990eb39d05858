#include "conformance/targets/protocol/capabilities.h"

#include <algorithm>
#include <cstdlib>

#include "base/words.h"

namespace lockstep {
namespace {

std::optional<std::string> ValueOf(const Identity& identity, const char* key) {
  const auto found = identity.find(key);
  return found == identity.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

Capabilities Capabilities::In(const Identity& identity) {
  Capabilities can = {.takes_in_place = !identity.contains(kNoInPlaceKey),
                      .knows_every_operator = identity.contains(kOperatorsKey),
                      .has_digest = identity.contains("sha256") || identity.contains(kProgramKey),
                      .build_of = ValueOf(identity, kBuildOfKey).value_or(""),
                      .is_library = identity.contains("library"),
                      .uses_c_api = identity.contains(kCApiKey),
                      .delegate = ValueOf(identity, "delegate")};
  if (const auto reentrant = ValueOf(identity, kReentrantKey))
    can.reentrancy = reentrant == kAskedFor ? Reentrancy::kRequested : Reentrancy::kDeclared;
  if (const auto most = ValueOf(identity, kMaxFootprintKey))
    can.max_footprint = std::atoll(most->c_str());
  const std::string paths = ValueOf(identity, kPathsKey).value_or("");
  for (const std::string_view label : Split(paths, ";")) {
    if (!Trimmed(label).empty()) can.paths.emplace_back(Trimmed(label));
  }
  const std::string lengths = ValueOf(identity, kVectorBitsKey).value_or("");
  for (const std::string_view bits : Split(lengths, " ")) can.vector_bits.emplace(bits);
  return can;
}

bool IsAnotherBuild(const Identity& one, const Identity& other) {
  constexpr const char* kDigests[] = {"sha256", "delegate_sha256", kProgramKey, kLoadedKey,
                                      kVectorBitsKey};
  return std::ranges::any_of(kDigests, [&](const char* key) {
    return one.contains(key) && other.contains(key) && one.at(key) != other.at(key);
  });
}

}  // namespace lockstep
