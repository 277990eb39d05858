// What a subcommand implements. Only main.cc sees the argument library, which is slow to compile.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tools/cli/ownership.h"

namespace lockstep {

inline constexpr int kExitOk = 0, kExitFailure = 1, kExitBadInput = 2;

inline bool LooksLikeModel(std::string_view path) {
  for (const char* ending : {".tflite", ".circle", ".h", ".hpp", ".c", ".cc", ".cpp"}) {
    if (path.ends_with(ending)) return true;
  }
  return false;
}

struct Flag {
  std::string name;  // "--jobs", or "MODEL" for a positional argument
  // Where the value goes; what it holds is the default. A bool is a switch.
  std::variant<bool*, int*, uint64_t*, double*, std::string*, std::vector<std::string>*> value;
  std::string value_name;  // "FILE"
  std::string help;
  bool required = false;
  bool never_empty = false;       // since the run would quietly check something else
  std::optional<Product> writes;  // to the file that it names
  bool makes_folder = false;
};

inline Flag OutputFlag(std::string name, std::string* path, std::string help,
                       Product product = Product::kReport, bool required = false) {
  return {std::move(name), path, "FILE", std::move(help), required, required, product};
}

inline Flag OutFolderFlag(std::string* dir, std::string help, bool required = false) {
  return {.name = "--out",
          .value = dir,
          .value_name = "DIR",
          .help = std::move(help),
          .required = required,
          .makes_folder = true};
}

struct Environment {
  std::string share;    // the folder of workers, adapters, profiles and waivers
  std::string program;  // how the user started Lockstep, for the commands that we print
};

class Command {
 public:
  virtual ~Command() = default;
  virtual std::vector<Flag> Flags() = 0;
  // The reports that it reads, though no argument names them.
  virtual std::vector<std::string> ImpliedInputs() const { return {}; }
  // Returns the exit code. An InputError is printed and gives kExitBadInput.
  virtual int Run(const Environment& environment) = 0;
};

struct CommandEntry {
  const char* name;
  const char* summary;
  std::unique_ptr<Command> (*make)();
};

// Every subcommand, in the order of the help text.
std::vector<CommandEntry> Commands();

}  // namespace lockstep
