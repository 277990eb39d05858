/* float32 ADD of equal shapes, for testing `bench`. $FAULT may be "wrong" or "crash". */
#include <stdlib.h>

#include "models/lockstep_port.h"

static lockstep_status query(const lockstep_op* op, lockstep_sizes* sizes) {
  (void)sizes;
  return op->mode == LOCKSTEP_ADD_FLOAT32 ? LOCKSTEP_OK : LOCKSTEP_UNSUPPORTED;
}

static lockstep_status invoke(const lockstep_op* op, void* persistent, void* scratch,
                              const char** path) {
  const char* const fault = getenv("FAULT");
  const float *const a = op->add.a.data, *const b = op->add.b.data;
  float* const y = op->add.y.data;
  (void)persistent, (void)scratch, (void)path;
  if (fault && *fault == 'c') abort();
  for (int32_t i = 0; i < op->add.y.count; ++i) y[i] = a[i] + b[i];
  if (fault) y[op->add.y.count - 1] += 1;
  return LOCKSTEP_OK;
}

const lockstep_port* lockstep_get_port(void) {
  static const lockstep_port port = {
      .version = LOCKSTEP_PORT_VERSION, .query = query, .invoke = invoke};
  return &port;
}
