#include "conformance/targets/worker/serve.h"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>

#include <cstdio>
#include <filesystem>
#include <new>
#include <system_error>

#include "base/error.h"
#include "conformance/targets/worker/channel.h"
#include "conformance/targets/worker/checked_call.h"
#include "conformance/targets/worker/crash_report.h"
#include "conformance/targets/worker/port_server.h"

namespace lockstep {

int Serve(const std::function<std::unique_ptr<Server>()>& open) try {
  const rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);
  const Channel channel;
  const std::unique_ptr<Server> server = open();
  ReportCrashes(server->pool());
  std::error_code no_proc;
  Bytes request;
  bool connected =
      channel.Send(server->Greeting(std::filesystem::read_symlink("/proc/self/exe", no_proc)));
  while (connected && channel.Receive(request)) connected = channel.Send(server->Respond(request));
  return 0;
} catch (const InputError& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
} catch (const std::bad_alloc&) {
  std::fputs("out of memory\n", stderr);
  return wire::kExitStarved;
} catch (const std::system_error& error) {
  fmt::print(stderr, "cannot start a thread: {}\n", error.what());
  return wire::kExitStarved;
}

int Serve(const std::function<const lockstep_port*()>& get_port) {
  // Memory that goes back to the system is slow to get again for the next case.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  return Serve([&]() -> std::unique_ptr<Server> {
    const lockstep_port* port = nullptr;
    std::string changed = CheckedLoad([&] { port = get_port(); });
    if (port) return std::make_unique<PortServer>(*port, std::move(changed));
    throw InputError("lockstep_get_port returned NULL: this processor cannot run the port");
  });
}

}  // namespace lockstep
