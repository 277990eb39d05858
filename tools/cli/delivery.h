// The end of a command: its files, its text and its exit code.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace lockstep {

struct ReportFile {
  std::string path;  // empty if it was not asked for
  std::function<std::string()> make;
};

// Writes the files first, each whatever becomes of the others, and then prints the text. Returns
// the code, or kExitBadInput in place of kExitOk if anything could not be written.
int Deliver(int exit_code, const std::vector<ReportFile>& files, const std::string& text);

}  // namespace lockstep
