/* The cases that `lockstep export --format c` writes, for lockstep_main.c. */
#ifndef LOCKSTEP_SUITE_H_
#define LOCKSTEP_SUITE_H_

#include <stddef.h>
#include <stdint.h>

/* How a result is held against the bytes that follow. */
enum {
  LOCKSTEP_EXACTLY,
  LOCKSTEP_AS_FLOAT32, /* but for a NaN's payload and the sign of a zero */
  LOCKSTEP_AS_FLOAT16,
  LOCKSTEP_WITHIN, /* float32: all the lower bounds, and then all the upper ones */
  LOCKSTEP_ANYHOW  /* no bytes follow */
};

typedef struct lockstep_stored_case {
  const char* name;
  const uint8_t* bytes; /* its program, as in lockstep_wire.h, and then its right results */
  uint32_t program_size, size;
  /* The profiles whose parameters and results these are, and those for which the case is stored in
   * no form. Bit N is for lockstep_profiles[N], and the bit of its NULL for any other. */
  uint32_t serves, leaves_out;
} lockstep_stored_case;

extern const char* const lockstep_profiles[]; /* ends with NULL */
extern const lockstep_stored_case lockstep_cases[];
extern const size_t lockstep_case_count;
extern uint8_t lockstep_suite_arena[];
extern const size_t lockstep_suite_arena_size;

#endif /* LOCKSTEP_SUITE_H_ */
