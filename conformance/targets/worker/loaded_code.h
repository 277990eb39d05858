// What a worker tells of the code under test, so that a host on any machine notices a rebuild.
#pragma once

#include <string>

#include "conformance/targets/protocol/capabilities.h"

namespace lockstep {

// Each is empty if there is nothing to hash, or it cannot be read.
std::string ProgramDigest();
// Of the shared libraries, but for the C and C++ runtimes, which differ from machine to machine.
std::string LibrariesDigest();

// If one of those libraries has code for scalable vectors: their kind, and their length here.
Identity VectorsOfLibraries();

}  // namespace lockstep
