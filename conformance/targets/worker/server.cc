#include "conformance/targets/worker/server.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <cstring>
#include <new>
#include <optional>
#include <system_error>

#include "conformance/targets/protocol/effort.h"
#include "conformance/targets/protocol/file_stamp.h"
#include "conformance/targets/protocol/poison.h"
#include "conformance/targets/protocol/target.h"
#include "conformance/targets/worker/code_map.h"
#include "conformance/targets/worker/decoy.h"
#include "conformance/targets/worker/loaded_code.h"
#include "conformance/targets/worker/tracer.h"

namespace lockstep {
namespace {

using wire::Kind;

constexpr size_t kMaxPathLength = 200;
constexpr size_t kTinyBytes = 1024;  // of a model and its results

void RunOnSession(const wire::Item& command, Session& session,
                  const std::function<const char*()>& invoke, wire::MessageWriter& response) {
  switch (command.kind) {
    case Kind::Reset:
      return session.Reset();
    case Kind::Write:
      return session.Write(command);
    case Kind::Invoke:
      if (const char* path = invoke()) {
        response.AddText(Kind::Path, {path, strnlen(path, kMaxPathLength)});
      }
      return;
    case Kind::Read:
      return response.Add(session.Read(command.number));
    default:
      throw Refusal{Kind::Error, fmt::format("unknown command {}", static_cast<int>(command.kind))};
  }
}

void ListFunctions(const wire::Item& command, wire::MessageWriter& response) {
  for (const auto& [name, start, end] : InstrumentedFunctions(command.List<CodePlace>())) {
    response.Add({.kind = Kind::Functions,
                  .shape = {static_cast<int32_t>(start), static_cast<int32_t>(end)},
                  .bytes = wire::ViewOf(std::vector(name.begin(), name.end()))});
  }
}

}  // namespace

struct Server::Request {
  explicit Request(std::span<const wire::Item> commands) {
    for (; !commands.empty() && !load; commands = commands.subspan(1)) Take(commands[0]);
    calls = commands;
  }

  void Take(const wire::Item& command) {
    switch (command.kind) {
      case Kind::Place:
        options.placement = static_cast<Placement>(command.number);
        return;
      case Kind::InPlace:
        options.in_place = command.number;
        return;
      case Kind::Host:
        options.host = static_cast<Host>(command.number);
        if (!command.shape.empty()) options.seed = command.shape[0];
        return;
      case Kind::Decoy:
        decoy = &command;
        return;
      case Kind::DecoyWrite:
        return decoy_writes.push_back(&command);
      case Kind::Setting: {
        const std::string text(command.text());
        options.settings[text.substr(0, text.find('='))] = text.substr(text.find('=') + 1);
        return;
      }
      case Kind::Room:
        return ::operator delete(::operator new(static_cast<size_t>(command.number) << 20));
      case Kind::Load:
        load = &command;
        return;
      default:
        throw Refusal{Kind::Error, "a command came before the model"};
    }
  }

  bool two_threads() const { return decoy && decoy->number != 0; }

  SessionOptions options;
  const wire::Item *load = nullptr, *decoy = nullptr;
  std::vector<const wire::Item*> decoy_writes;
  std::span<const wire::Item> calls;
};

Bytes Server::Greeting(const std::string& program) const {
  auto [properties, runs_in_place, varies_host, runs_graphs] = Describe();
  utsname system = {};
  uname(&system);
  properties["machine"] = system.machine;
  if (const std::string stamp = wire::FileStamp(program); !stamp.empty()) {
    properties.insert({{"program", program}, {"stamp", stamp}});
  }
  if (!program.empty()) {
    properties.insert({{kProgramKey, ProgramDigest()}, {kLoadedKey, LibrariesDigest()}});
    properties.merge(VectorsOfLibraries());
  }
  wire::MessageWriter greeting;
  for (const auto& [key, value] : properties) {
    const bool unknown = value.empty() && key.ends_with("_digest");
    if (!unknown) greeting.AddText(Kind::Property, fmt::format("{}={}", key, value));
  }
  if (runs_in_place) greeting.Add({Kind::Serves, static_cast<int32_t>(Kind::InPlace)});
  if (varies_host) greeting.Add({Kind::Serves, static_cast<int32_t>(Kind::Host)});
  if (runs_graphs) greeting.Add({Kind::Serves, static_cast<int32_t>(Kind::Graph)});
  greeting.Add({Kind::Serves, static_cast<int32_t>(Kind::Setting)});
  greeting.Add({Kind::Serves, static_cast<int32_t>(Kind::Room)});
  return greeting.Finish();
}

Bytes Server::Respond(wire::ByteView request) {
  const std::vector<wire::Item> commands = wire::ParseMessage(request);
  wire::MessageWriter response;
  try {
    if (!commands.empty() && commands[0].kind == Kind::Graph) {
      RunGraph(commands, response);
    } else if (!commands.empty() && commands[0].kind == Kind::Functions) {
      ListFunctions(commands[0], response);
    } else if (const Request parsed(commands); parsed.load) {
      Run(parsed, response);
    }
  } catch (const Refusal& refusal) {
    response.AddText(refusal.kind, refusal.text);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::system_error&) {
    throw;
  } catch (const std::exception& error) {
    response.AddText(Kind::Error, error.what());
  }
  tracer.Report(response);
  return response.Finish();
}

void Server::Run(const Request& request, wire::MessageWriter& response) {
  RunPass(request, 0, response);
  // A race may need several tries, and the first that shows one is the answer.
  // A tiny case leaves it the least time, and costs the least.
  const bool tiny =
      request.two_threads() && request.load->bytes.size() + response.Finish().size() < kTinyBytes;
  const int most = !request.two_threads() ? 1 : tiny ? 4 * kTriesForARace : kTriesForARace;
  for (int tries = 1; tries < most; ++tries) {
    wire::MessageWriter trial;
    RunPass(request, 1, trial);
    if (const Bytes answers = trial.Finish(); answers != response.Finish()) {
      for (const wire::Item& answer : wire::ParseMessage(answers)) response.Add(answer);
      return;
    }
  }
  RunPass(request, 1, response);
}

// The decoy comes before the first pass, for a port that keeps what it saw first, and within the
// second, for one that keeps what it saw last.
void Server::RunPass(const Request& request, int pass, wire::MessageWriter& response) {
  SessionOptions options = request.options;
  options.pass = pass;
  std::optional<Decoy> decoy;
  const auto load_decoy = [&] {
    return Load(request.decoy->bytes, {.placement = options.placement,
                                       .pass = pass,
                                       .host = options.host,
                                       .seed = options.seed,
                                       .is_decoy = true,
                                       .settings = options.settings});
  };
  if (request.decoy && pass == 0) decoy.emplace(load_decoy, request.decoy_writes);
  const std::unique_ptr<Session> session = Load(request.load->bytes, options);
  if (request.decoy && pass == 1) decoy.emplace(load_decoy, request.decoy_writes);
  const std::function<const char*()> invoke = [&] {
    if (!decoy || pass == 0) return session->Invoke();
    return decoy->InvokeBeside(*session, request.two_threads() ? &second_thread_ : nullptr);
  };
  for (const wire::Item& command : request.calls) RunOnSession(command, *session, invoke, response);
  for (const std::string& check : session->Skipped()) response.AddText(Kind::Skipped, check);
}

}  // namespace lockstep
