// The optimized kernels, one port per row of instruction_sets.bzl. See docs/contributing.md.
#pragma once

#include <sys/auxv.h>

#include "models/lockstep_port.h"

namespace lockstep::optimized {

struct InstructionSet {
  const char *name, *chip, *summary, *flags, *profile, *emulator, *emulated_cpu;
  bool (*runs_here)();
};

struct NamedPort {
  const char* name;
  const lockstep_port* (*port)();
};

// Each row becomes a namespace such as `neon_dot`, with its kInstructionSet, RunsHere() and Port().
// Port() is null unless RunsHere(), and is defined by the library //optimized:neon_dot.
// kInstructionSets lists all rows. kHostPorts lists those of the processor that this is compiled
// for, which are in //optimized:host_ports, and `host` is the namespace of the first of them.
#include "optimized/ports_table.inc"

}  // namespace lockstep::optimized
