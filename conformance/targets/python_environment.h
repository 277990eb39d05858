// Private Python environments, installed on first use.
#pragma once

#include <string>

namespace lockstep {

// $LOCKSTEP_PYTHON, or else python3.
std::string UserPython();

// The interpreter of the environment in ~/.cache/lockstep that holds the packages of this pip
// requirements file. If need be it installs them first, and says so on stderr. Any number of
// threads and processes may call it at once. Throws InputError with pip's cause.
std::string PrivatePython(const std::string& requirements);

// Whether PrivatePython would return without installing.
bool IsInstalled(const std::string& requirements);

}  // namespace lockstep
