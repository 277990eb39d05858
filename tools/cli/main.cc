#include <fcntl.h>
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <type_traits>

#include "base/error.h"
#include "base/text.h"
#include "conformance/version.h"
#include "tools/cli/command.h"
#include "tools/cli/outputs.h"

namespace lockstep {
namespace {

std::string WithoutLeadingZeros(std::string number) {
  const size_t sign = number.starts_with('+');
  while (number.size() > sign + 1 && number[sign] == '0' && std::isdigit(number[sign + 1]))
    number.erase(sign, 1);
  return number;
}

// Or else the next file that is opened would get what is meant for the closed stream.
void OccupyClosedStreams() {
  for (int stream = 0; stream <= 2; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

void Declare(const Flag& flag, CLI::App& app) {
  std::visit(
      [&]<typename T>(T* value) {
        if constexpr (std::is_same_v<T, bool>) {
          app.add_flag(flag.name, *value, flag.help);
        } else {
          CLI::Option* option = app.add_option(flag.name, *value, flag.help);
          option->type_name(flag.value_name)->required(flag.required);
          // The library would wrap a negative number around.
          if constexpr (std::is_arithmetic_v<T>) {
            option->check([](const std::string& text) {
              return text.starts_with('-') ? "must not be negative" : "";
            });
          }
          // And it would take 010 for octal.
          if constexpr (std::is_integral_v<T>) option->transform(WithoutLeadingZeros);
          // As from a variable that is not set.
          if constexpr (std::is_same_v<T, std::string>) {
            option->each([flag](const std::string& text) {
              if (text.empty() && flag.never_empty) throw InputError(flag.name + " is empty");
              if (text.empty()) Say(fmt::format("lockstep: warning: {} is empty", flag.name));
            });
          }
        }
      },
      flag.value);
}

// From the parser's own notes, which it has even if it refused the command line.
Outputs OutputsOf(Command& command, const CLI::App& parser) {
  Outputs outputs;
  for (const Flag& flag : command.Flags()) {
    if (flag.makes_folder) outputs.folder = *std::get<std::string*>(flag.value);
    for (const std::string& value : parser.get_option(flag.name)->results()) {
      if (flag.writes && !value.empty()) outputs.files.emplace_back(value, *flag.writes);
    }
  }
  return outputs;
}

Environment FindEnvironment(const char* argv0) {
  const char* launcher = std::getenv("LOCKSTEP_COMMAND");
  return {.share = std::filesystem::canonical("/proc/self/exe").parent_path() / "share",
          .program = launcher ? launcher : argv0};
}

int Main(int argc, char** argv) {
  CLI::App app("Checks implementations of LiteRT's ADD and recurrent layers, fused or lowered.",
               "lockstep");
  app.set_version_flag("--version", fmt::format("lockstep {}", kVersion));
  const Environment environment = FindEnvironment(argv[0]);
  const auto add_answer = [&](const char* flag, const std::string& text, const char* help) {
    app.add_flag_callback(flag, [text] { throw CLI::CallForVersion(text, 0); }, help);
  };
  add_answer("--cflags", ShellQuote("-I" + environment.share + "/include"),
             "Print the compiler's flags for lockstep_port.h, and exit");
  add_answer("--share", environment.share,
             "Print the folder of samples, runner sources and CMake files, and exit");
  app.require_subcommand(0, 1);
  app.footer("Exit codes: 0 all is well, 1 a kernel is wrong, 2 bad input or nothing checked.");
  std::vector<std::pair<CLI::App*, std::unique_ptr<Command>>> commands;
  for (const CommandEntry& entry : Commands()) {
    auto& [parser, command] =
        commands.emplace_back(app.add_subcommand(entry.name, entry.summary), entry.make());
    for (const Flag& flag : command->Flags()) Declare(flag, *parser);
  }
  std::exception_ptr refusal;
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    refusal = std::make_exception_ptr(
        InputError(Printable(error.what()) + "\nRun with --help to see the usage."));
  } catch (const InputError&) {
    refusal = std::current_exception();
  }
  for (auto& [parser, command] : commands) {
    if (!parser->parsed()) continue;
    const Outputs outputs = OutputsOf(*command, *parser);
    std::vector<std::string> words = command->ImpliedInputs();
    words.insert(words.end(), argv + 1, argv + argc);
    outputs.SetEarlierReportsAside(words);
    if (refusal) break;
    outputs.RequireWritable();
    const int code = command->Run(environment);
    if (code == kExitOk && (std::fflush(stdout) != 0 || std::ferror(stdout)))
      throw InputError("cannot write the standard output");
    return code;
  }
  if (refusal) std::rethrow_exception(refusal);
  Say(app.help());
  return kExitBadInput;
}

}  // namespace
}  // namespace lockstep

int main(int argc, char** argv) {
  lockstep::OccupyClosedStreams();
  // A file past the size limit or a closed pipe should be an error that we report, not a signal.
  // Workers would inherit SIG_IGN.
  for (const int signal : {SIGXFSZ, SIGPIPE}) std::signal(signal, [](int) {});
  try {
    return lockstep::Main(argc, argv);
  } catch (const std::exception& error) {
    std::fflush(stdout);
    lockstep::Say(fmt::format("lockstep: {}", error.what()));
    return lockstep::kExitBadInput;
  }
}
