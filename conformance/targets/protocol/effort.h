// What it takes a target to run a case, by the case's sizes and not by a clock.
#pragma once

#include "conformance/targets/protocol/target.h"

namespace lockstep {

// The limit for a case that is next to no work.
inline constexpr double kLeastTimeout = 60;

// A graph's work leaves out the operators that Lockstep does not know, and a compiler may be slow.
inline constexpr double kLeastGraphTimeout = 120;

// How many times a worker on two threads repeats the second pass.
inline constexpr int kTriesForARace = 8;

// Of a case with that Work() and that many calls, in multiply-adds of a processor like the host's.
double Effort(double work, size_t calls, Host host, const TargetInfo& target);

// In seconds, for a valid case: so long that only a hang takes longer, even on a busy machine.
double DefaultTimeout(const Case& test, const TargetInfo& target);

double DefaultTimeout(const GraphJob& job, const TargetInfo& target);

}  // namespace lockstep
