/* Runs the stored cases on the port, and prints those that fail. It returns 0 if all is well, 1 if
 * a case failed, and 2 if the port took none, or took one that is not stored for its profile. */
#include <stdio.h>
#include <string.h>

#include "lockstep_case.h"
#include "lockstep_suite.h"
#ifdef LOCKSTEP_BOARD
#include "board.h"
#endif

static const uint8_t *program, *program_end, *expected, *expected_end;
static const char* name = "before the first case";
static int judged, wrong;

static int take(void* bytes, size_t count) {
  if (count > (size_t)(program_end - program)) return 0;
  memcpy(bytes, program, count);
  program += count;
  return 1;
}

/* As an integer that orders as the value does, so that no floating-point mode matters. */
static int32_t rank_of(const uint8_t* bytes, size_t size) {
  const uint32_t sign = (uint32_t)1 << (8 * size - 1), infinity = size == 2 ? 0x7c00 : 0x7f800000;
  uint32_t bits = 0;
  memcpy(&bits, bytes, size);
  const uint32_t magnitude = bits & (sign - 1);
  return magnitude > infinity ? INT32_MAX : bits & sign ? -(int32_t)magnitude : (int32_t)magnitude;
}

static int is_right(int rule, const uint8_t* got, const uint8_t* low, const uint8_t* high) {
  if (rule == LOCKSTEP_EXACTLY) return *got == *low;
  const size_t size = rule == LOCKSTEP_AS_FLOAT16 ? 2 : 4;
  return rank_of(low, size) <= rank_of(got, size) && rank_of(got, size) <= rank_of(high, size);
}

static void give(int entry, const uint8_t* bytes, size_t count) {
  if (!judged) return;
  if (expected == expected_end) expected = program_end; /* the second pass */
  const int rule = *expected++;
  if (rule == LOCKSTEP_ANYHOW) return;
  const size_t size = rule == LOCKSTEP_EXACTLY ? 1 : rule == LOCKSTEP_AS_FLOAT16 ? 2 : 4;
  const uint8_t *low = expected, *high = rule == LOCKSTEP_WITHIN ? low + count : low;
  expected = high + count;
  for (size_t at = 0; at < count && entry != LOCKSTEP_HIDDEN && !wrong; at += size) {
    wrong = !is_right(rule, bytes + at, low + at, high + at);
    if (wrong) printf("FAIL %s: a result is wrong at byte %lu\n", name, (unsigned long)at);
  }
}

static const char* problem_of(const lockstep_report* report) {
  switch (report->ending) {
    case LOCKSTEP_RETURNED:
      return "the port returned an error";
    case LOCKSTEP_STRAY_WRITE:
      return "a write outside a buffer";
    case LOCKSTEP_CHANGED:
      return "an input was changed";
    default:
      return "the stored case is damaged";
  }
}

static uint32_t bit_of(const char* profile) {
  int index = 0;
  while (lockstep_profiles[index] && strcmp(lockstep_profiles[index], profile) != 0) ++index;
  return (uint32_t)1 << index;
}

#ifdef LOCKSTEP_BOARD
static void name_the_case(const char* cause, uintptr_t pc, uintptr_t address) {
  printf("FAIL %s: %s\n", name, cause);
  board_on_fault = NULL;
  board_fault(cause, pc, address, UINTPTR_MAX);
}
#endif

int main(void) {
  static const lockstep_io io = {take, give};
  lockstep_device device = {.arena = lockstep_suite_arena, .arena_size = lockstep_suite_arena_size};
  /* Only guards trap a stray read. On another board, give the device its own here. */
#ifdef LOCKSTEP_BOARD
  device.guard = board_guard;
  device.guard_count = board_guard_count;
  board_on_fault = name_the_case;
#endif
  const lockstep_port* const port = lockstep_get_port();
  const char* const profile = port && port->profile ? port->profile : "litert";
  const uint32_t bit = bit_of(profile);
  unsigned passed = 0, failed = 0, declined = 0, too_large = 0, not_judged = 0;
  for (size_t index = 0; port && index < lockstep_case_count; ++index) {
    const lockstep_stored_case* const stored = &lockstep_cases[index];
    if (!((stored->serves | stored->leaves_out) & bit)) continue;
    judged = (stored->serves & bit) != 0; /* or else it is run to see whether the port takes it */
    name = stored->name;
    program = stored->bytes;
    expected = program_end = program + stored->program_size;
    expected_end = program + stored->size;
    wrong = 0;
    const lockstep_report* const report = &lockstep_run_case(&device, port, &io)->report;
    if (wrong) {
      ++failed;
    } else if (report->ending == LOCKSTEP_COMPLETED && judged) {
      ++passed;
    } else if (report->ending == LOCKSTEP_NO_ROOM) {
      ++too_large;
    } else if (report->ending == LOCKSTEP_HIDES_STATE ||
               (report->ending == LOCKSTEP_RETURNED && report->value == LOCKSTEP_UNSUPPORTED)) {
      ++declined;
    } else if (!judged) {
      ++not_judged;
    } else {
      printf("FAIL %s: %s\n", name, problem_of(report));
      ++failed;
    }
  }
  if (not_judged) {
    printf(
        "The profiles differ: %u cases are stored for litert, and not for the port's %s.\n"
        "Export the suite again with --profile %s.\n",
        not_judged, profile, profile);
  }
  const int proven = passed && !not_judged;
  printf("%s: %u passed, %u failed, %u declined, %u too large for the arena\n",
         failed   ? "FAILED"
         : proven ? "OK"
                  : "ERROR",
         passed, failed, declined, too_large);
  return failed ? 1 : proven ? 0 : 2;
}
