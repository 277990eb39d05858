// qemu-user, and the C libraries that programs for other processors need.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

struct Emulator {
  std::string_view processor;  // as ProcessorOf names it
  const char* program;
  std::string_view triple, loader, package;  // the last is Debian's, with the C library

  // The folder that holds its C library. Empty if none is found.
  std::string Root() const;
  // What is missing and how to get it, or nothing.
  std::string Lack() const;
  // The words before a program. Throws InputError if something is missing.
  std::vector<std::string> Command(const std::string& cpu) const;
};

// Null for a processor that there is none for.
const Emulator* EmulatorOf(std::string_view processor);
const Emulator& EmulatorNamed(std::string_view program);

// For qemu's -cpu, after the model of a RISC-V processor. By itself qemu leaves agnostic lanes
// alone, which hardware need not do.
std::string RiscVVectorUnit(int bits);

}  // namespace lockstep
