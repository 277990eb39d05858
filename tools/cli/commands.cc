#include "tools/cli/command.h"

namespace lockstep {

std::unique_ptr<Command> MakeExportCommand();
std::unique_ptr<Command> MakeBenchCommand();
std::unique_ptr<Command> MakeCertifyCommand();
std::unique_ptr<Command> MakeVerifyCommand();
std::unique_ptr<Command> MakeCheckCommand();
std::unique_ptr<Command> MakeFuzzCommand();
std::unique_ptr<Command> MakeMergeCommand();
std::unique_ptr<Command> MakeInspectCommand();
std::unique_ptr<Command> MakeTargetsCommand();
std::unique_ptr<Command> MakeSelftestCommand();
std::unique_ptr<Command> MakeIdentifyCommand();
std::unique_ptr<Command> MakeExplainCommand();
std::unique_ptr<Command> MakeFirmwareCommand();

std::vector<CommandEntry> Commands() {
  return {
      {"check", "Check targets against the reference, on a suite or on a model", MakeCheckCommand},
      {"fuzz", "Look for bugs with random cases, and shrink what fails", MakeFuzzCommand},
      {"explain", "Show the values inside a failing step, and the known bugs that fit",
       MakeExplainCommand},
      {"identify", "Find the tightest profile that a target passes", MakeIdentifyCommand},
      {"merge", "Join the shards of a check or of a campaign", MakeMergeCommand},
      {"inspect", "List the operators of a model that Lockstep checks", MakeInspectCommand},
      {"certify", "Run a suite on one target and store a certificate", MakeCertifyCommand},
      {"verify", "Judge a certificate's stored outputs again", MakeVerifyCommand},
      {"export", "Write cases as one-operator models with their right answers", MakeExportCommand},
      {"firmware", "Build a port for a microcontroller", MakeFirmwareCommand},
      {"targets", "List the targets, or show what one declares", MakeTargetsCommand},
      {"selftest", "Show which planted bugs the suite catches", MakeSelftestCommand},
      {"bench", "Time the kernels that pass the judge, and their peers", MakeBenchCommand},
  };
}

}  // namespace lockstep
