#include "conformance/targets/sanitizers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>

#include "base/error.h"
#include "base/files.h"
#include "base/sanitized.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/targets/protocol/ending.h"

namespace lockstep {
namespace {

// A report's own look-up of names takes far longer than a case, and thousands of cases may fail.
constexpr char kSanitizerOptions[] =
    "halt_on_error=1:abort_on_error=1:print_stacktrace=1:symbolize=0:detect_leaks=0:color=never:"
    "log_path=stderr";
constexpr size_t kMostFindingLines = 14;

bool Contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

// Empty if the program is missing or fails.
std::string AnswerOf(std::vector<std::string> arguments) try {
  return std::string(Trimmed(OutputOf("", {std::move(arguments)}, /*seconds=*/60)));
} catch (const InputError&) {
  return "";
}

// From a line of ldd such as "libasan.so.8 => /lib/libasan.so.8 (0x7f00)".
std::string LinkedPath(std::string_view listing, std::string_view name) {
  for (const std::string_view line : Split(listing, "\n")) {
    const size_t path = line.find("=> /");
    if (path != line.npos && Trimmed(line).starts_with(name))
      return std::string(line.substr(path + 3, line.rfind(" (") - path - 3));
  }
  return "";
}

// clang leaves its runtime out of a library. The one of the same version is best, and GCC's serves.
std::string RuntimeFor(const std::string& library, std::string_view of_clang, const char* of_gcc) {
  constexpr std::string_view kMark = "clang version ";
  const MappedFile file(library, kMaxFileBytes);
  const std::string_view bytes = file.text();
  const size_t mark = bytes.rfind(kMark);
  const std::string version(mark == bytes.npos ? "" : bytes.substr(mark + kMark.size(), 3));
  const std::string name = fmt::format("libclang_rt.{}", of_clang);
  for (const std::string& compiler :
       {fmt::format("clang-{}", std::strtol(version.c_str(), nullptr, 10)), std::string("clang"),
        std::string("gcc")}) {
    const std::string machine = AnswerOf({compiler, "-dumpmachine"});
    for (const std::string& wanted :
         {name + ".so", fmt::format("{}-{}.so", name, machine.substr(0, machine.find('-'))),
          std::string(of_gcc)}) {
      const std::string path = AnswerOf({compiler, "-print-file-name=" + wanted});
      if (path.starts_with('/')) return path;
    }
  }
  throw InputError(fmt::format("{} needs the runtime {} or {}, and no compiler here has it",
                               Printable(library), name, of_gcc));
}

// "f at port.c:12" for each function that is inlined at "/a/port.so+0x1f", the innermost first.
std::vector<std::string> FramesAt(std::string_view place) {
  static std::mutex mutex;
  static std::map<std::string, std::vector<std::string>, std::less<>> known;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = known.try_emplace(std::string(place));
  if (!is_new) return entry->second;
  const size_t plus = place.rfind('+');
  const std::string answer = AnswerOf(
      {"addr2line", "--functions", "--inlines", "--demangle", "--pretty-print", "--basenames",
       "--exe=" + std::string(place.substr(0, plus)), std::string(place.substr(plus + 1))});
  for (std::string_view line : Split(answer, "\n")) {
    line = line.substr(0, line.find(" (discriminator"));
    if (!line.starts_with("??"))
      entry->second.push_back(Replaced(std::string(line), " (inlined by) ", ""));
  }
  if (entry->second.empty()) entry->second = {std::string(place.substr(place.rfind('/') + 1))};
  return entry->second;
}

bool IsUsersCode(std::string_view place) {
  const std::string_view file = place.substr(place.rfind('/') + 1);
  constexpr std::string_view kOthers[] = {"libasan.", "libubsan.",       "libclang_rt.",
                                          "libc.so",  "library_worker+", "tflite_worker+"};
  return std::ranges::none_of(kOthers, [&](auto start) { return file.starts_with(start); });
}

// Each word that is an address goes, with a word such as "at" before it.
std::string WithoutAddresses(std::string_view line) {
  std::vector<std::string_view> words;
  for (const std::string_view word : Split(line, " ")) {
    const size_t hex = word.find("0x");
    if (hex == word.npos || word.size() < hex + 10) {
      words.push_back(word);
    } else if (!words.empty() && words.back().size() == 2) {
      words.pop_back();
    }
  }
  return Join(words, " ");
}

}  // namespace

void SetSanitizerOptions(CommandLine& command) {
  for (const char* name : {"ASAN_OPTIONS", "UBSAN_OPTIONS"}) {
    const char* const own = std::getenv(name);
    command.environment.push_back(fmt::format("{}={}:{}", name, own ? own : "", kSanitizerOptions));
  }
  if (const char* preload = std::getenv(kPreloadForWorkers))
    command.environment.push_back(fmt::format("LD_PRELOAD={}", preload));
}

bool NeedsAsan(const std::string& library) {
  return Contains(MappedFile(library, kMaxFileBytes).text(), "__asan_init");
}

void PreloadSanitizers(const std::string& library, CommandLine& command) {
  // In a sanitized build our workers have a runtime, and a second one would end them.
  if (kUnderAsan || std::getenv(kPreloadForWorkers)) return;
  const std::string listing = AnswerOf({"ldd", "-r", std::filesystem::absolute(library)});
  std::string runtime = LinkedPath(listing, "libasan.") + LinkedPath(listing, "libclang_rt.asan");
  if (runtime.empty() && Contains(listing, "undefined symbol: __asan_")) {
    runtime = RuntimeFor(library, "asan", "libasan.so");
  } else if (runtime.empty() && Contains(listing, "undefined symbol: __ubsan_")) {
    runtime = RuntimeFor(library, "ubsan_standalone", "libubsan.so");
  }
  if (runtime.empty()) return;
  // ASan looks for the C++ library only as it starts, and needs it for exceptions.
  const char* const own = std::getenv("LD_PRELOAD");
  command.environment.push_back(fmt::format("LD_PRELOAD={} {} {}", runtime,
                                            LinkedPath(listing, "libstdc++."), own ? own : ""));
}

std::string SanitizerFinding(std::string_view errors) {
  std::vector<std::string> lines;
  std::string_view signal;  // what our own handler has said of it
  for (std::string_view line : Split(errors, "\n")) {
    line = Trimmed(line);
    if (lines.empty()) {
      if (line.starts_with("SIG")) signal = line;
      if (Contains(line, "Sanitizer: ") && Contains(line, "ERROR: ")) {
        line.remove_prefix(line.find("ERROR: ") + 7);
        lines = {WithoutAddresses(line.substr(0, line.find(" on ")))};
        if (!signal.empty()) lines.emplace_back(signal);
      } else if (Contains(line, ": runtime error: ")) {
        lines = {"UndefinedBehaviorSanitizer: " + WithoutAddresses(line)};
      }
    } else if (line.starts_with("SUMMARY: ") || line.starts_with("HINT: ")) {
      break;
    } else if (line.starts_with('#')) {
      const size_t start = line.find('(') + 1, end = line.find(')', line.find("+0x"));
      const std::string_view place = line.substr(start, end - start);
      if (start == 0 || end == line.npos || !IsUsersCode(place)) continue;
      for (const std::string& frame : FramesAt(place))
        lines.push_back(std::string(kFrameStart) + frame);
    } else if (!line.starts_with("==") && !line.starts_with("0x") && !line.starts_with('^') &&
               !line.starts_with("SIG") && !line.empty()) {
      lines.push_back(WithoutAddresses(line));
    }
  }
  lines.resize(std::min(lines.size(), kMostFindingLines));
  return Printable(Join(lines, "\n"), /*keep_newlines=*/true);
}

}  // namespace lockstep
