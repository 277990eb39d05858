// ASan advises LD_PRELOAD, but beside our allocator it crashes before main. So the command starts
// again without it, and hands it on to the workers.
#include <sys/syscall.h>
#include <unistd.h>

#include "conformance/targets/sanitizers.h"

namespace lockstep {
namespace {

// It calls none of the C library's string functions, since ASan has replaced them.
bool HasStart(const char* text, const char* start) {
  while (*start && *text == *start) ++text, ++start;
  return !*start;
}

void SetPreloadAside(int /*count*/, char** arguments, char** environment) {
  static_assert(sizeof kPreloadForWorkers == sizeof "LD_PRELOAD");
  for (char** entry = environment; *entry; ++entry) {
    if (!HasStart(*entry, "LD_PRELOAD=")) continue;
    for (const char* rest = *entry; *rest; ++rest) {
      if (!HasStart(rest, "asan")) continue;
      __builtin_memcpy(*entry, kPreloadForWorkers, sizeof kPreloadForWorkers - 1);
      syscall(SYS_execve, "/proc/self/exe", arguments, environment);
    }
  }
}

[[gnu::used, gnu::section(".preinit_array")]] const auto kBeforeAnyLibrary = SetPreloadAside;

}  // namespace
}  // namespace lockstep
