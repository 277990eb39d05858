#include "conformance/targets/worker/crash_report.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <tuple>

#include "base/sanitized.h"

namespace lockstep {
namespace {

constexpr std::pair<int, const char*> kFatalSignals[] = {
    {SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGILL, "SIGILL"},
    {SIGFPE, "SIGFPE"},   {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"},
};

const BufferPool* pool_for_crashes = nullptr;
struct sigaction earlier_actions[NSIG];

// Names the signal too, because ssh and adb do not pass it on.
void ReportCrash(int signal, siginfo_t* info, void* /*context*/) {
  const char* name = "";
  for (const auto& [number, text] : kFatalSignals) {
    if (number == signal) name = text;
  }
  char place[128];
  std::string_view where;
  if (signal == SIGSEGV && info->si_code > 0) {
    if (const GuardedBuffer* buffer = pool_for_crashes->Near(info->si_addr)) {
      where =
          buffer->Describe(static_cast<uint8_t*>(info->si_addr) - buffer->bytes().data(), place);
    } else if (reinterpret_cast<uintptr_t>(info->si_addr) < 4096) {
      where = "a null pointer";
    }
  }
  char line[192];
  const auto end =
      fmt::format_to_n(line, sizeof line, "{}{}{}\n", name, where.empty() ? "" : " at ", where);
  std::ignore = write(STDERR_FILENO, line, end.out - line);
  // A sanitizer's handler shows the stack, if the fault happens again.
  sigaction(signal, &earlier_actions[signal], nullptr);
  if (info->si_code <= 0 || signal == SIGTRAP || earlier_actions[signal].sa_handler == SIG_DFL)
    raise(signal);
}

}  // namespace

void ReportCrashes(const BufferPool& pool) {
  if (kUnderAsan) return;  // it has a better report
  pool_for_crashes = &pool;
  static char stack[1 << 16];  // the crash may be an overflow of the ordinary one
  const stack_t alternate = {.ss_sp = stack, .ss_size = sizeof stack};
  sigaltstack(&alternate, nullptr);
  struct sigaction action = {};
  action.sa_sigaction = ReportCrash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
  for (const auto& [number, name] : kFatalSignals)
    sigaction(number, &action, &earlier_actions[number]);
}

}  // namespace lockstep
