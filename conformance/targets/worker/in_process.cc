#include "conformance/targets/worker/in_process.h"

#include "conformance/targets/protocol/conversation.h"
#include "conformance/targets/worker/port_server.h"

namespace lockstep {
namespace {

class InProcess : public Target {
 public:
  explicit InProcess(const lockstep_port& port)
      : port_(port), server_(port_), info_(ParseGreeting(server_.Greeting()).info) {
    info_.name = port.name ? port.name : "port";
  }

  const TargetInfo& info() const override { return info_; }

  Outcome Run(const Case& test) override {
    const Conversation conversation(
        test, {.two_threads = info_.capabilities().reentrancy != Reentrancy::kNone,
               .settings = settings});
    return conversation.ParseResponse(server_.Respond(conversation.Request()));
  }

  void Restart() override {}

 private:
  const lockstep_port port_;
  PortServer server_;
  TargetInfo info_;
};

}  // namespace

std::unique_ptr<Target> InProcessTarget(const lockstep_port& port) {
  return std::make_unique<InProcess>(port);
}

}  // namespace lockstep
