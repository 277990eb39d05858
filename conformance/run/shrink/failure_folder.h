// A failing case as a folder, with what was expected and what came.
#pragma once

#include <string>

#include "conformance/run/shrink/replayer.h"

namespace lockstep {

// The name of a failure's folder, such as "add-int8-value-1f2e3d4c".
std::string FolderName(const std::string& target, const std::string& case_name,
                       std::optional<Mode> mode, FailureKind kind);

// Shrinks the case by its values, and writes the result if it fails in a fresh worker, or else the
// case as it is. Returns the failure's message for what was written. Throws InputError.
std::string WriteFailureFolder(const std::string& dir, Replayer& replayer, const Case& test,
                               const Failure& failure, double effort = kEffortOfShrinking);

// Saves the smallest model that shows the failure of a whole one, below `out`. Returns its folder.
std::string WriteReducedGraph(const std::string& out, const TargetRecord& record,
                              const std::string& case_name, const Verdict& verdict);

}  // namespace lockstep
