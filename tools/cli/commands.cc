#include "tools/cli/command.h"

namespace lockstep {

std::vector<CommandEntry> Commands() { return {}; }

}  // namespace lockstep
