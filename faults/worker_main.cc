// The worker behind --target fault:NAME.
#include "conformance/targets/worker/port_server.h"
#include "conformance/targets/worker/serve.h"
#include "faults/fault.h"

namespace lockstep::faults {
namespace {

class FaultServer : public PortServer {
 public:
  explicit FaultServer(lockstep_port& port) : PortServer(port), replanted_(port) {}

 private:
  std::unique_ptr<Session> Load(wire::ByteView file, const SessionOptions& options) override {
    const auto planted = options.settings.find(kPlantedSetting);
    if (planted != options.settings.end())
      replanted_ = PlantedPort(Planted::Parse(planted->second));
    return PortServer::Load(file, options);
  }

  lockstep_port& replanted_;
};

}  // namespace
}  // namespace lockstep::faults

int main(int argc, char** argv) {
  namespace faults = lockstep::faults;
  lockstep_port port;
  return lockstep::Serve([&]() -> std::unique_ptr<lockstep::Server> {
    port = faults::PlantedPort(faults::Planted::Parse(argc == 2 ? argv[1] : ""));
    return std::make_unique<faults::FaultServer>(port);
  });
}
