#include "tools/cli/debugger.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "base/descriptor.h"
#include "base/files.h"
#include "base/text.h"

namespace lockstep {
namespace {

std::string Quoted(std::span<const std::string> words) {
  std::string text;
  for (const std::string& word : words) text += ' ' + ShellQuote(word);
  return text;
}

}  // namespace

void OpenDebugger(const Rehearsal& rehearsal) {
  const Descriptor input(memfd_create("case", 0));
  const std::string path = fmt::format("/proc/{}/fd/{}", getpid(), input.get());
  WriteFile(fmt::format("/dev/fd/{}", input.get()), rehearsal.input);
  std::vector<std::string> gdb = {"gdb", "-quiet", rehearsal.arguments[0]};
  for (const std::string& command :
       {// The user's library is loaded only as the worker runs, and Python may fork for a case.
        std::string("set breakpoint pending on"), std::string("set follow-fork-mode child"),
        "set exec-wrapper env" + Quoted(rehearsal.environment),
        fmt::format("set args{} <{} >/dev/null", Quoted(std::span(rehearsal.arguments).subspan(1)),
                    path),
        std::string(R"(echo Set your breakpoints, and type run. The calls come twice.\n)")})
    gdb.insert(gdb.end(), {"-ex", command});
  std::fflush(stdout);
  std::ignore = std::system(Quoted(gdb).c_str());  // meanwhile Ctrl-C reaches only gdb
}

}  // namespace lockstep
