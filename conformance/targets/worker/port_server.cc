#include "conformance/targets/worker/port_server.h"

#include <fmt/core.h>

#include <bit>

#include "base/error.h"
#include "conformance/targets/protocol/target.h"
#include "conformance/targets/worker/port_session.h"
#include "models/formats/tflite_reader.h"

namespace lockstep {
namespace {

constexpr size_t kMaxAlignment = 4096;
constexpr size_t kMaxOverread = 4096;

}  // namespace

PortServer::PortServer(const lockstep_port& port, std::string changed_by_loading)
    : port_(port), changed_by_loading_(std::move(changed_by_loading)) {
  if (port.version < 1 || port.version > LOCKSTEP_PORT_VERSION) {
    throw InputError(fmt::format("the port has version {}, and this worker knows 1 to {}",
                                 port.version, LOCKSTEP_PORT_VERSION));
  }
  if (!port.query || !port.invoke) throw InputError("the port needs both query and invoke");
  if (port.hidden_state && !port.reset) throw InputError("a port with hidden_state needs reset");
  if (port.alignment > kMaxAlignment || std::popcount(port.alignment) > 1) {
    throw InputError(fmt::format("the port's alignment is {}, not a power of two up to {}",
                                 port.alignment, kMaxAlignment));
  }
  if (port.overread > kMaxOverread) {
    throw InputError(
        fmt::format("the port's overread is {}; the limit is {}", port.overread, kMaxOverread));
  }
}

Server::Description PortServer::Describe() const {
  Description description = {.runs_in_place = true, .varies_host = true};
  const std::pair<const char*, const char*> texts[] = {
      {"name", port_.name},   {"chip", port_.chip},   {"compiler", port_.compiler},
      {"flags", port_.flags}, {"scope", port_.scope}, {"profile", port_.profile}};
  for (const auto& [key, text] : texts) {
    if (text) description.properties[key] = text;
  }
  if (port_.alignment) description.properties["alignment"] = std::to_string(port_.alignment);
  if (port_.overread) description.properties["overread"] = std::to_string(port_.overread);
  if (port_.version >= 2 && port_.reentrant) description.properties[kReentrantKey] = "declared";
  if (port_.version >= 3 && port_.paths) description.properties[kPathsKey] = port_.paths;
  return description;
}

std::unique_ptr<Session> PortServer::Load(wire::ByteView file, const SessionOptions& options) {
  Model& model = options.is_decoy ? decoy_ : model_;
  if (options.pass == 0) {
    model = ReadSingleOperator(Bytes(file.begin(), file.end()));  // the copy aligns it
    ValidateAndSizeOutputs(model, options);
  }
  // Some hosts are enough to fail, which leaves the other cases to show other bugs.
  if (SkewsOperands(options.host) && !changed_by_loading_.empty()) {
    throw Refusal{wire::Kind::Clobbered,
                  fmt::format("loading the port did not restore {}, as happens if it is linked "
                              "with -ffast-math",
                              changed_by_loading_)};
  }
  return std::make_unique<PortSession>(port_, pool_, model, options);
}

}  // namespace lockstep
