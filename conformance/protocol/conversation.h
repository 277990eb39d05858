// The host's half of the protocol: from a case to a request, and from a response to an outcome.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "conformance/protocol/target.h"
#include "models/formats/tflite_writer.h"

namespace lockstep {

struct Greeting {
  TargetInfo info;  // the scope, profile and identity
  bool infers = false;
  bool runs_in_place = false;
};

// Safe on any bytes. Throws InputError for nonsense and for another protocol version.
Greeting ParseGreeting(std::span<const uint8_t> message);

// One case's request and response.
class Conversation {
 public:
  // The case outlives the conversation.
  explicit Conversation(const Case& test);

  Bytes Request(bool infer, FileFormat format) const;
  // Safe on any bytes. Throws InputError if they do not answer the request.
  Outcome ParseResponse(std::span<const uint8_t> message) const;

 private:
  const Case& test_;
  std::vector<int> reads_;  // after each call: the outputs, then the state
};

}  // namespace lockstep
