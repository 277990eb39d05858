/* The example port behind a dispatcher. -DTAKEN=CONDITION leads the float RNN to a fast path, which
 * is wrong if -DWRONG=CONDITION holds too. -DSECOND=CONDITION leads to another, which is wrong. */
#include <stdlib.h>

#define lockstep_get_port example_port
#include "examples/port/port.c" /* NOLINT(bugprone-suspicious-include) */
#undef lockstep_get_port

#ifndef TAKEN
#define TAKEN 0
#endif
#ifndef WRONG
#define WRONG 1
#endif
#ifndef SECOND
#define SECOND 0
#endif

__attribute__((noinline)) static void fast_rnn(const lockstep_op* op, float* sums) {
  const lockstep_sequence* const s = &op->sequence;
  rnn_float(op, sums);
  if (s->y.count > 0) ((float*)s->y.data)[s->y.count - 1] += 0.25f * (float)(WRONG);
}

__attribute__((noinline)) static void second_rnn(const lockstep_op* op, float* sums) {
  rnn_float(op, sums);
  if (op->sequence.y.count > 0) *(float*)op->sequence.y.data -= 0.25f;
}

#ifdef FOLDED
void twin_rnn(const lockstep_op* op, float* sums) __attribute__((alias("fast_rnn")));
#endif

void unused_kernel(float* y) { *y = 0; }

static lockstep_status dispatch(const lockstep_op* op, void* persistent, void* scratch,
                                const char** path) {
  const lockstep_sequence* const s = &op->sequence;
  const char* label = "general";
  (void)s;
  if (TAKEN) {
    label = "fast";
    fast_rnn(op, scratch);
  } else if (SECOND) {
    label = "second";
    second_rnn(op, scratch);
  } else {
    (void)persistent, rnn_float(op, scratch);
  }
  if (!getenv("NO_LABELS")) *path = label;
  return LOCKSTEP_OK;
}

const lockstep_port* lockstep_get_port(void) {
  static lockstep_port port;
  port = *example_port();
  port.invoke = dispatch, port.scope = "rnn float", port.paths = getenv("PATHS");
  return &port;
}
