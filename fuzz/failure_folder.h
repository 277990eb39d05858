// A failing case as a folder, with what was expected and what came.
#pragma once

#include <string>

#include "fuzz/prober.h"

namespace lockstep::fuzz {

// With its parents, unless it is there. Throws InputError.
void CreateFolder(const std::string& dir);

// Shrinks the case by its values, and writes the result if it fails in a fresh worker, or else the
// case as it is. Returns the failure's message for what was written. Throws InputError.
std::string WriteFailureFolder(const std::string& dir, Prober& prober, const Case& test,
                               const Failure& failure);

}  // namespace lockstep::fuzz
