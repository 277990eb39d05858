#include "conformance/worker/port_server.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <bit>
#include <cstring>
#include <optional>

#include "conformance/protocol/file_stamp.h"
#include "conformance/protocol/poison.h"
#include "conformance/worker/port_session.h"
#include "models/base/error.h"
#include "models/formats/tflite_reader.h"

namespace lockstep {
namespace {

using wire::Kind;

constexpr size_t kMaxAlignment = 4096;
constexpr size_t kMaxOverread = 4096;
constexpr size_t kMaxPathLength = 200;

void RunOnSession(const wire::Item& command, PortSession& session, wire::MessageWriter& response) {
  switch (command.kind) {
    case Kind::Reset:
      return session.Reset();
    case Kind::Write:
      return session.Write(command);
    case Kind::Invoke:
      if (const char* path = session.Invoke()) {
        response.AddText(Kind::Path, {path, strnlen(path, kMaxPathLength)});
      }
      return;
    case Kind::Read:
      return response.Add(session.Read(command.number));
    default:
      throw Refusal{Kind::Error, fmt::format("unknown command {}", static_cast<int>(command.kind))};
  }
}

}  // namespace

PortServer::PortServer(const lockstep_port& port) : port_(port) {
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

Bytes PortServer::Greeting(const std::string& program) const {
  utsname system = {};
  uname(&system);
  const std::string alignment = std::to_string(port_.alignment);
  const std::string overread = std::to_string(port_.overread);
  const std::pair<const char*, const char*> properties[] = {
      {"name", port_.name},
      {"chip", port_.chip},
      {"compiler", port_.compiler},
      {"flags", port_.flags},
      {"scope", port_.scope},
      {"profile", port_.profile},
      {"machine", system.machine},
      {"alignment", port_.alignment ? alignment.c_str() : nullptr},
      {"overread", port_.overread ? overread.c_str() : nullptr},
  };
  wire::MessageWriter greeting;
  for (const auto& [key, value] : properties) {
    if (value) greeting.AddText(Kind::Property, fmt::format("{}={}", key, value));
  }
  if (const std::string stamp = wire::FileStamp(program); !stamp.empty()) {
    greeting.AddText(Kind::Property, "program=" + program);
    greeting.AddText(Kind::Property, "stamp=" + stamp);
  }
  greeting.Add({Kind::Serves, static_cast<int32_t>(Kind::InPlace)});
  return greeting.Finish();
}

Bytes PortServer::Respond(wire::ByteView request) {
  const std::vector<wire::Item> commands = wire::ParseMessage(request);
  wire::MessageWriter response;
  try {
    Run(commands, response);
  } catch (const Refusal& refusal) {
    response.AddText(refusal.kind, refusal.text);
  } catch (const std::exception& error) {
    response.AddText(Kind::Error, error.what());
  }
  return response.Finish();
}

void PortServer::Run(const std::vector<wire::Item>& commands, wire::MessageWriter& response) {
  std::optional<Model> model;
  for (int pass = 0; pass < wire::kPasses; ++pass) {
    SessionOptions options = {.pass = pass};
    std::optional<PortSession> session;
    for (const wire::Item& command : commands) {
      if (session) {
        RunOnSession(command, *session, response);
      } else if (command.kind == Kind::Place) {
        options.placement = static_cast<Placement>(command.number);
      } else if (command.kind == Kind::InPlace) {
        options.in_place = command.number;
      } else if (command.kind == Kind::Load) {
        // The copy aligns the file for the verifier.
        if (!model) {
          model = ReadSingleOperator(Bytes(command.bytes.begin(), command.bytes.end()));
          ValidateAndSizeOutputs(*model);
        }
        session.emplace(port_, pool_, *model, options);
      } else {
        throw Refusal{Kind::Error, "a command came before the model"};
      }
    }
  }
}

}  // namespace lockstep
