// A failing case as a folder, with what was expected and what came.
#pragma once

#include <string>

#include "conformance/run/shrink/replayer.h"

namespace lockstep {

// The name of a failure's folder, such as "add-int8-value-1f2e3d4c".
std::string FolderName(const std::string& target, const std::string& case_name,
                       std::optional<Mode> mode, FailureKind kind);
std::string GraphFolderName(const std::string& target, const std::string& case_name,
                            FailureKind kind);

// Shrinks the case by its values, and writes the result if it fails in a fresh worker, or else the
// case as it is. Returns the failure's message for what was written. Throws InputError.
std::string WriteFailureFolder(const std::string& dir, Replayer& replayer, const Case& test,
                               const Failure& failure, double effort = kEffortOfShrinking);

// Saves the smallest model that shows the failure of a graph, with the lines that explain it.
void WriteReducedGraph(const std::string& dir, const TargetRecord& record,
                       const std::string& case_name, const GraphCase& reduced,
                       const std::vector<std::string>& lines);

}  // namespace lockstep
