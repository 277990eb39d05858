#pragma once

#include "conformance/targets/worker/server.h"
#include "models/lockstep_port.h"

namespace lockstep {

class PortServer : public Server {
 public:
  // Throws InputError if the port breaks the header's rules. The text is from CheckedLoad.
  explicit PortServer(const lockstep_port& port, std::string changed_by_loading = "");

 protected:
  Description Describe() const override;
  std::unique_ptr<Session> Load(wire::ByteView file, const SessionOptions& options) override;

 private:
  const lockstep_port& port_;
  const std::string changed_by_loading_;
  Model model_, decoy_;  // of the request in hand
};

}  // namespace lockstep
