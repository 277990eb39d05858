#include "tools/cli/command.h"

namespace lockstep {

std::unique_ptr<Command> MakeInspectCommand();

std::vector<CommandEntry> Commands() {
  return {
      {"inspect", "List a model's ADD, RNN and LSTM operators", MakeInspectCommand},
  };
}

}  // namespace lockstep
