#include "tools/cli/command.h"

namespace lockstep {

std::unique_ptr<Command> MakeInspectCommand();
std::unique_ptr<Command> MakeTargetsCommand();

std::vector<CommandEntry> Commands() {
  return {
      {"inspect", "List a model's ADD, RNN and LSTM operators", MakeInspectCommand},
      {"targets", "List the targets, or show what one declares", MakeTargetsCommand},
  };
}

}  // namespace lockstep
