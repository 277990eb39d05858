// What GCC and clang call from code that is built with -fsanitize-coverage=trace-pc,trace-cmp.
#include <algorithm>

#include "conformance/targets/worker/tracer.h"

using lockstep::tracer;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#define LOCKSTEP_HOOK(name) extern "C" [[gnu::visibility("default")]] void __sanitizer_cov_##name

#define LOCKSTEP_COMPARISON_HOOK(name, Integer)              \
  LOCKSTEP_HOOK(name)(Integer left, Integer right) {         \
    const void* const address = __builtin_return_address(0); \
    if (const int turn = tracer.Turn(address); turn >= 0)    \
      tracer.Compare(address, turn, left, right);            \
  }

LOCKSTEP_HOOK(trace_pc)() { tracer.Block(__builtin_return_address(0)); }

// Unsigned where they are narrow, since the caller may have widened them so.
LOCKSTEP_COMPARISON_HOOK(trace_cmp1, uint8_t)
LOCKSTEP_COMPARISON_HOOK(trace_cmp2, uint16_t)
LOCKSTEP_COMPARISON_HOOK(trace_cmp4, int32_t)
LOCKSTEP_COMPARISON_HOOK(trace_cmp8, int64_t)
LOCKSTEP_COMPARISON_HOOK(trace_const_cmp1, uint8_t)
LOCKSTEP_COMPARISON_HOOK(trace_const_cmp2, uint16_t)
LOCKSTEP_COMPARISON_HOOK(trace_const_cmp4, int32_t)
LOCKSTEP_COMPARISON_HOOK(trace_const_cmp8, int64_t)

// `table` has the number of cases, their width in bits, and then the cases.
LOCKSTEP_HOOK(trace_switch)(uint64_t value, const uint64_t* table) {
  constexpr uint64_t kMostCases = 128;
  const void* const address = __builtin_return_address(0);
  const int turn = tracer.Turn(address);
  const auto widened = [&](uint64_t bits) {
    return table[1] == 32 ? static_cast<int32_t>(bits) : static_cast<int64_t>(bits);
  };
  for (int option = 0; turn >= 0 && option < static_cast<int>(std::min(table[0], kMostCases));
       ++option)
    tracer.Compare(address, turn, widened(value), widened(table[2 + option]), option);
}

// GCC's, for floats, which are no sizes.
LOCKSTEP_HOOK(trace_cmpf)(float, float) {}
LOCKSTEP_HOOK(trace_cmpd)(double, double) {}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
