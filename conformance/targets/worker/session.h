// One loaded model on whatever a worker drives. Each call may throw a Refusal.
#pragma once

#include <exception>
#include <string>
#include <vector>

#include "conformance/targets/protocol/message.h"
#include "conformance/targets/protocol/target.h"
#include "models/ops/case.h"

namespace lockstep {

// Thrown to end a case early.
struct Refusal {
  wire::Kind kind;
  std::string text;
};

// What the code under test throws is its own error, and so never passes for the worker's trouble.
auto CallUnderTest(auto function, auto... arguments) try {
  return function(arguments...);
} catch (const std::exception& error) {
  throw Refusal{wire::Kind::Error, error.what()};
}

struct SessionOptions {
  Placement placement = Placement::kEnd;
  int in_place = kAbsent;  // a tensor
  int pass = 0;
  Host host = Host::kPlain;
  int32_t seed = 0;
  bool is_decoy = false;  // nobody reads its results
  Settings settings;
};

class Session {
 public:
  virtual ~Session() = default;

  virtual void Reset() = 0;
  // The item's bytes outlive the session: they show later whether the input changed.
  virtual void Write(const wire::Item& value) = 0;
  // Returns the label of the path taken, or null.
  virtual const char* Invoke() = 0;
  // Repeats the last Invoke with no checks. Another session's calls may run meanwhile.
  virtual void InvokeAgain() = 0;
  // Its bytes hold until the next call.
  virtual wire::Item Read(int tensor) const = 0;
  // The checks that it could not make, for reports.
  virtual std::vector<std::string> Skipped() const { return {}; }
};

}  // namespace lockstep
