// Starts code that was built with ASan or UBSan, and reads what they report.
#pragma once

#include <string>
#include <string_view>

#include "conformance/targets/process.h"

namespace lockstep {

// Holds a user's LD_PRELOAD of ASan, which is meant for their code and would crash ours.
inline constexpr char kPreloadForWorkers[] = "LS_PRELOAD";

// Makes any finding end the command, with a report that SanitizerFinding can read.
void SetSanitizerOptions(CommandLine& command);

bool NeedsAsan(const std::string& library);

// Preloads the runtimes that the library needs, if any. Throws InputError if one is missing.
void PreloadSanitizers(const std::string& library, CommandLine& command);

// The first lines and the stack of a report in a worker's last words, or nothing. They hold no
// address, so that a replay gives the same text.
std::string SanitizerFinding(std::string_view errors);

}  // namespace lockstep
