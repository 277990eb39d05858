// What the judge makes of one case on one target.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/targets/protocol/cost.h"

namespace lockstep {

struct CodeTrace;
struct GraphAccount;

enum class Status : uint8_t {
  kPass,
  kFail,
  kCrash,
  kTimeout,
  kUnsupported,
  kInconclusive,
  kWaived,
  kRefused,   // a model that is invalid on purpose
  kAccepted,  // likewise; a warning
  kInvalid,   // a bad operator in a user's file
};
inline constexpr std::string_view kStatusNames[] = {
    "pass",         "fail",   "crash",   "timeout",  "unsupported",
    "inconclusive", "waived", "refused", "accepted", "invalid"};
inline constexpr int kStatusCount = std::size(kStatusNames);

constexpr std::string_view StatusName(Status status) {
  return kStatusNames[static_cast<int>(status)];
}
constexpr bool IsFailure(Status status) {
  return status == Status::kFail || status == Status::kCrash || status == Status::kTimeout;
}

enum class FailureKind : uint8_t {
  kValue,
  kState,
  kShape,
  kInference,
  kInputChanged,
  kNotRepeatable,
  kMemory,
  kError,
  kDeclined,  // inside the target's own scope
  kCrash,
  kTimeout,
  kConvention,  // of calling
};
inline constexpr std::string_view kFailureKindNames[] = {
    "value",  "state", "shape",    "inference", "input-changed", "not-repeatable",
    "memory", "error", "declined", "crash",     "timeout",       "convention"};

constexpr bool IsNumeric(FailureKind kind) {
  return kind == FailureKind::kValue || kind == FailureKind::kState;
}
constexpr std::string_view FailureKindName(FailureKind kind) {
  return kFailureKindNames[static_cast<int>(kind)];
}

// How a value is wrong, from the slightest way to the worst. A failure has the worst among the
// elements that went wrong by themselves.
enum class Deviation : uint8_t { kSubnormal, kOneStep, kOther, kNotFinite, kLostNan };
inline constexpr std::string_view kDeviationNames[] = {"subnormal", "one-step", "other",
                                                       "not-finite", "lost-nan"};

// Error against bound over one call's output: steps down (for ADD, rows) and cells across. A large
// output is pooled by its maximum. Up to 1 is within the bound.
struct ErrorMap {
  static constexpr int kMaxSide = 48;
  int steps = 0, cells = 0;  // of the output
  int height = 0, width = 0;
  std::vector<float> ratios;
};

struct Failure {
  FailureKind kind = FailureKind::kValue;
  std::string message;  // where, what and what was allowed; may hold the target's own text
  // For a wrong value or state. Positions count from 0, and are -1 where they do not apply.
  int call = -1, step = -1, row = -1;
  int64_t element = -1;
  int64_t wrong_elements = 0;
  // How far outside its bound the worst element of any call or state is; infinite for a NaN.
  double max_error = 0;
  double first_error = 0;  // the same, before the error had a chance to spread
  ErrorMap map;
  std::vector<std::string> passing_profiles;  // other profiles under which it would pass
  // The fewest changes to the profile that would make it pass, as "key = value".
  std::vector<std::string> passing_keys;
  Deviation deviation = Deviation::kOther;
  bool backward = false;  // the direction that the element is in
  int vector_bits = 0;    // the length of scalable vectors at which it failed
  // Of an instrumented port: the function whose cases fail most surely, and a block in it.
  std::string function;
  uint32_t block = 0;
};

// Starts the message of a failure at that length.
inline std::string VectorLengthText(int bits) {
  return bits == 0 ? "" : "with vectors of " + std::to_string(bits) + " bits: ";
}

struct Verdict {
  Status status = Status::kPass;
  std::shared_ptr<const Failure> failure;  // for kFail, kCrash, kTimeout and kWaived
  std::string note;      // why it is inconclusive, unsupported or invalid; the waiver's id
  float bound_used = 0;  // by the element nearest to the end of its interval, from 0 to 1
  // The outputs' root-mean-square error, where they need not be exact: relative to their size for
  // floats, and in steps for integers. Those also have a mean error.
  float error = 0, bias = 0;
  std::vector<std::string> skipped, paths;    // as in Outcome
  std::shared_ptr<const GraphAccount> graph;  // for a whole model
  std::shared_ptr<const Cost> cost;           // on a device
  std::shared_ptr<const CodeTrace> trace;     // never in a report, since it is large
};

}  // namespace lockstep
