// What in a target's identity changes how it is treated.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace lockstep {

// As workers send it and reports store it.
using Identity = std::map<std::string, std::string>;

// For the code that describes a target. All other code reads its Capabilities.
inline constexpr char kNoInPlaceKey[] = "in_place", kOperatorsKey[] = "all_operators",
                      kMaxFootprintKey[] = "max_footprint", kBuildOfKey[] = "build_of",
                      kCApiKey[] = "c_api", kReentrantKey[] = "reentrant", kPathsKey[] = "paths";
inline constexpr char kAskedFor[] = "asked for";  // kReentrantKey's value under --reentrant
// What ScalableVectorsIn says of its code, and the lengths that it runs at.
inline constexpr char kScalableKey[] = "scalable_vectors", kVectorBitsKey[] = "vector_bits";
// Digests of the worker's own file, and of the other code that it has loaded.
inline constexpr char kProgramKey[] = "program_digest", kLoadedKey[] = "loaded_digest";

enum class Reentrancy : uint8_t { kNone, kDeclared, kRequested };

struct Capabilities {
  static Capabilities In(const Identity& identity);

  // These two speak for a target that has no scope.
  bool takes_in_place = true;
  bool knows_every_operator = false;  // as a whole runtime does

  Reentrancy reentrancy = Reentrancy::kNone;
  std::optional<int64_t> max_footprint;  // of a case that a device is asked to run
  bool has_digest = false;               // so another build would show
  std::vector<std::string> paths;        // the labels that it declares
  std::set<std::string> vector_bits;     // the lengths of scalable vectors that it runs at

  // For a user's build of LiteRT.
  std::string build_of;  // the built-in targets whose waivers it shares
  bool is_library = false, uses_c_api = false;
  std::optional<std::string> delegate;
};

// Whether a digest that both have differs, or the lengths of their vectors.
bool IsAnotherBuild(const Identity& one, const Identity& other);

}  // namespace lockstep
