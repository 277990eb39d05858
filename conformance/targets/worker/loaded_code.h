// Digests by which a host on any machine notices that the code under test was rebuilt.
#pragma once

#include <string>

namespace lockstep {

// Each is empty if there is nothing to hash, or it cannot be read.
std::string ProgramDigest();
// Of the shared libraries, but for the C and C++ runtimes, which differ from machine to machine.
std::string LibrariesDigest();

}  // namespace lockstep
