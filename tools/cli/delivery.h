// The files that a command writes, from before it starts to its exit code.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tools/cli/ownership.h"

namespace lockstep {

// Renames an earlier report to FILE.stale, so that however this run ends, none stays in its place.
// Deliver removes that file again.
void SetAside(const std::string& path);

// Throws an InputError now for what would go wrong after a long run. The file may lie in a folder
// that the command is yet to make.
void RequireWritable(const std::string& path, Product product, const std::string& new_folder);

struct OutputFile {
  std::string path;  // empty if it was not asked for
  std::function<std::string()> make;
  Product product = Product::kReport;
  bool only_if_green = false;  // as a baseline
};

// Told why a green run is green no more, it changes what the files will say, and returns the text.
using Retraction = std::function<std::string(const std::string& cause)>;

// Writes the files first, each whatever becomes of the others, and then prints the text. Returns
// the code, or kExitBadInput in place of kExitOk if anything could not be written.
int Deliver(int exit_code, std::vector<OutputFile> files, std::string text,
            const Retraction& retract = nullptr);

}  // namespace lockstep
