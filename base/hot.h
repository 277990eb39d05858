#pragma once

// For a function whose loops take much of a run. It is compiled once more for each newer kind of
// x86-64. No copy fuses or reorders arithmetic, so all give one result.
#if defined(__x86_64__) && !__has_feature(address_sanitizer)
#define LOCKSTEP_HOT [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define LOCKSTEP_HOT
#endif
