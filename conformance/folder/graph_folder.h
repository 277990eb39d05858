// A run of a whole model as a folder that can be used without Lockstep. See docs/devices.md.
// Every function here throws an InputError that names the file and the cause.
#pragma once

#include <map>
#include <string>

#include "conformance/graph/runs.h"

namespace lockstep {

inline constexpr char kGraphFile[] = "graph.json";

bool IsGraphFolder(const std::string& dir);
// Why the folder is not ours alone to replace, or nothing.
std::string ForeignFileInGraphFolder(const std::string& dir);

// Atomic. It replaces an earlier one, but none with a foreign file.
void WriteGraphFolder(const std::string& dir, const GraphJob& job,
                      const std::string& explanation = "");
// The same for the untouched file, with a folder in it for each tapped graph that a check may need.
void ExportGraph(const std::string& dir, const GraphCase& test, const GraphRunner& oracle);

// Named by the folder's path.
GraphCase ReadGraphFolder(const std::string& dir);
// The name of the case that it was written for.
std::string OriginOfGraph(const std::string& dir);

// What a device has left for the job in the export at `dir`.
GraphOutcome ReadGraphOutputs(const std::string& dir, const GraphJob& job);

}  // namespace lockstep
