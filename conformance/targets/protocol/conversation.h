// The host's half of the protocol: from a case to a request, and from a response to an outcome.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "conformance/targets/protocol/decoy.h"
#include "conformance/targets/protocol/message.h"
#include "conformance/targets/protocol/target.h"
#include "models/formats/tflite_writer.h"

namespace lockstep {

struct Greeting {
  TargetInfo info;  // the scope, profile and identity
  bool infers = false;
  bool runs_in_place = false;
  bool varies_host = false;
  bool takes_settings = false;
  bool renews = false;
  bool runs_graphs = false;
  bool tells_room = false;
};

// What a request has to suit.
struct RequestOptions {
  bool infer = false;
  FileFormat format = FileFormat::kTflite;
  bool varies_host = true;
  bool two_threads = false;
  Host instead_of_plain = Host::kPlain;
  InScope in_scope;
  Settings settings;
  bool renew = false;
};

// Safe on any bytes. Throws InputError for nonsense and for another protocol version.
Greeting ParseGreeting(std::span<const uint8_t> message);

// The answer to Kind::Functions, with the names as a programmer wrote them.
std::vector<Function> ParseFunctions(std::span<const uint8_t> message);

// One case's request and response.
class Conversation {
 public:
  // The case outlives the conversation.
  explicit Conversation(const Case& test, RequestOptions options = {});

  bool valid() const { return valid_; }
  Bytes Request() const;
  // Safe on any bytes. Throws InputError if they do not answer the request.
  Outcome ParseResponse(std::span<const uint8_t> message) const;

 private:
  std::vector<CallResult> CallsIn(std::span<const wire::Item* const> answers) const;
  void CompareThePasses(std::span<const wire::Item* const> answers, Outcome& outcome) const;

  const Case& test_;
  const RequestOptions options_;
  const bool valid_;
  Host host_ = Host::kPlain;  // the case's, if the model is valid and the worker can be that
  std::vector<int> reads_;    // after each call: the outputs, then the state
};

}  // namespace lockstep
