#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "conformance/targets/registry.h"
#include "tools/cli/command.h"

namespace lockstep {
namespace {

void PrintList(const TargetOptions& options) {
  const std::vector<std::string> defaults = DefaultTargets().names;
  for (const ListedTarget& target : ListTargets(options)) {
    const bool is_default = std::ranges::find(defaults, target.name) != defaults.end();
    fmt::print("{} {:<20} {:<22} {}\n", is_default ? '*' : ' ', target.name, target.runs,
               target.summary);
  }
  fmt::print("\n* checked by default. Name a target to start it and see its scope and identity.\n");
}

void PrintDetails(const TargetInfo& info) {
  const auto line = [](std::string_view key, std::string_view value) {
    fmt::print("  {:<14} {}\n", key, Printable(value));
  };
  fmt::print("{}\n", Printable(info.name));
  line("scope", info.scope.value_or("none declared, so it may decline any case"));
  line("profile", info.profile);
  if (!info.waivers.empty()) line("waivers", info.waivers);
  line("emulated", info.emulated ? "yes" : "no");
  for (const auto& [key, value] : info.identity) line(key, value);
}

class TargetsCommand : public Command {
 public:
  std::vector<Flag> Flags() override {
    return {{"TARGET", &names_, "", "Start these, and show what each declares"}};
  }

  int Run(const Environment& environment) override {
    const TargetOptions options = {.share = environment.share};
    if (names_.empty()) PrintList(options);
    for (const std::string& name : names_) PrintDetails(OpenTarget(name, options)->info());
    return kExitOk;
  }

 private:
  std::vector<std::string> names_;
};

}  // namespace

std::unique_ptr<Command> MakeTargetsCommand() { return std::make_unique<TargetsCommand>(); }

}  // namespace lockstep
