#include "conformance/worker/server.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <cstring>

#include "conformance/protocol/file_stamp.h"
#include "conformance/protocol/poison.h"
#include "conformance/protocol/target.h"
#include "conformance/worker/loaded_code.h"

namespace lockstep {
namespace {

using wire::Kind;

constexpr size_t kMaxPathLength = 200;

void RunOnSession(const wire::Item& command, Session& session, wire::MessageWriter& response) {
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

Bytes Server::Greeting(const std::string& program) const {
  auto [properties, runs_in_place] = Describe();
  utsname system = {};
  uname(&system);
  properties["machine"] = system.machine;
  if (const std::string stamp = wire::FileStamp(program); !stamp.empty()) {
    properties.insert({{"program", program}, {"stamp", stamp}});
  }
  if (!program.empty())
    properties.insert({{kProgramKey, ProgramDigest()}, {kLoadedKey, LibrariesDigest()}});
  wire::MessageWriter greeting;
  for (const auto& [key, value] : properties) {
    const bool unknown = value.empty() && key.ends_with("_digest");
    if (!unknown) greeting.AddText(Kind::Property, fmt::format("{}={}", key, value));
  }
  if (runs_in_place) greeting.Add({Kind::Serves, static_cast<int32_t>(Kind::InPlace)});
  return greeting.Finish();
}

Bytes Server::Respond(wire::ByteView request) {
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

void Server::Run(const std::vector<wire::Item>& commands, wire::MessageWriter& response) {
  for (int pass = 0; pass < wire::kPasses; ++pass) {
    SessionOptions options = {.pass = pass};
    std::unique_ptr<Session> session;
    for (const wire::Item& command : commands) {
      if (session) {
        RunOnSession(command, *session, response);
      } else if (command.kind == Kind::Place) {
        options.placement = static_cast<Placement>(command.number);
      } else if (command.kind == Kind::InPlace) {
        options.in_place = command.number;
      } else if (command.kind == Kind::Load) {
        session = Load(command.bytes, options);
      } else {
        throw Refusal{Kind::Error, "a command came before the model"};
      }
    }
  }
}

}  // namespace lockstep
