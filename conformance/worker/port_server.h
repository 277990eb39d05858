// The worker's half of the protocol, for a port.
#pragma once

#include "conformance/protocol/message.h"
#include "conformance/worker/guarded_memory.h"
#include "models/port/lockstep_port.h"

namespace lockstep {

class PortServer {
 public:
  // Throws InputError if the port breaks the header's rules.
  explicit PortServer(const lockstep_port& port);

  // `program` is the path of the worker, if there is one.
  Bytes Greeting(const std::string& program = "") const;
  // Throws InputError if the request is not a message.
  Bytes Respond(wire::ByteView request);

  const BufferPool& pool() const { return pool_; }

 private:
  void Run(const std::vector<wire::Item>& commands, wire::MessageWriter& response);

  const lockstep_port& port_;
  BufferPool pool_;
};

}  // namespace lockstep
