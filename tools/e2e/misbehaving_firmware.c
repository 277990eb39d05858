/* int32 ADD without broadcasting, which goes wrong in a way of its own for each of a few sizes. */
#include <stdio.h>
#include <stdlib.h>

#include "board.h"

enum {
  OVERRUN = 3,
  UNDERRUN,
  OVERREAD,
  RECURSION,
  ENDLESS,
  RESET,
  ABORT,
  WILD,
  LARGE_FRAME,
  GREEDY
};

static int recurse(const volatile int* above) {
  volatile int frame[16] = {above[0] + 1};
  return frame[0] > 0 ? recurse(frame) + frame[1] : 0;
}

__attribute__((noinline)) static int use_stack(int index) {
  volatile char frame[3000];
  frame[0] = frame[index] = 0;
  return frame[0];
}

static lockstep_status query(const lockstep_op* op, lockstep_sizes* sizes) {
  sizes->persistent = 0;
  sizes->scratch = op->add.y.count == GREEDY ? 1 << 20 : 40;
  return LOCKSTEP_OK;
}

static lockstep_status invoke(const lockstep_op* op, void* persistent, void* scratch,
                              const char** path) {
  (void)persistent, (void)scratch, (void)path;
  const volatile uint32_t *a = op->add.a.data, *b = op->add.b.data;
  volatile uint32_t* y = op->add.y.data;
  const int count = op->add.y.count;
  printf("adding %d \xc0\xdb\n", count); /* with the link's own marks */
  for (int at = 0; at < count; ++at) y[at] = a[at] + b[at];
  if (count == OVERRUN) y[count] = 0;
  if (count == UNDERRUN) y[-1] = 0;
  if (count == OVERREAD) (void)b[count];
  if (count == RECURSION) y[0] = recurse(&count);
  while (count == ENDLESS) (void)a[0];
  if (count == RESET) board_reset();
  if (count == ABORT) abort();
  if (count == WILD) *(volatile uint32_t*)0xf0000000 = 0;
  if (count == LARGE_FRAME) y[0] += use_stack(count);
  return LOCKSTEP_OK;
}

const lockstep_port* lockstep_get_port(void) {
  static const lockstep_port port = {.version = LOCKSTEP_PORT_VERSION,
                                     .scope = "add int32 !broadcast act=none",
                                     .query = query,
                                     .invoke = invoke};
  return &port;
}
