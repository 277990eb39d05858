// Makes a failing recipe as simple as it can be while it fails in the same way.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "conformance/run/shrink/replayer.h"

namespace lockstep {

// How the failure depends on the values, which tells how much of the shrunk recipe it needs. A rare
// one keeps whatever happened to bring it about.
enum class Recurrence : uint8_t {
  kAlways,   // with plain values: it needs the options and the sizes
  kOften,    // it needs the options
  kRarely,   // it may need the options
  kUnknown,  // the tries or the effort ran out
};
inline constexpr std::string_view kRecurrenceNames[] = {"always", "often", "rarely", "unknown"};

struct Shrunk {
  Recipe recipe;
  Failure failure;
  Recurrence recurrence = Recurrence::kUnknown;
  bool off_by_one = false;  // with every seed that was tried
};

struct ShrinkOptions {
  double effort = kEffortOfShrinking;
  std::function<bool()> stop;
  // Whether this result can do without a fresh worker, since a smaller one has been confirmed.
  std::function<bool(const Shrunk&)> is_known;
  std::vector<Selection> elsewhere;                    // as for a Search
  std::function<bool(const Recipe&)> may_be_same_bug;  // likewise
};

// The result has failed in a fresh worker. It is empty if not even the original does.
std::optional<Shrunk> Shrink(Replayer& replayer, const Recipe& recipe, const Failure& failure,
                             const ShrinkOptions& options = {});

}  // namespace lockstep
