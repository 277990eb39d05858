#!/bin/bash
# An exported C suite judges a port by the profile that the port declares, or says that it cannot.
source tools/e2e/harness.sh

# Usage: runs FOLDER PORT.c EXIT_CODE TEXT [FLAG...]
runs() {
  local code=0
  cc -std=c99 -pedantic -Wall -Werror -I "$1" "$1"/*.c "$2" "${@:5}" -o program -lm
  ./program >log || code=$?
  same "the exit code of $1 with $2 ${*:5}" $code "$3"
  grep -qF -- "$4" log || fail "$1 with $2 ${*:5} did not say: $4"
}

# Float ADD, which under the profile onert keeps an infinity, and under litert clamps it.
cat >add.c <<'C'
#include <float.h>
#include "lockstep_port.h"
static lockstep_status query(const lockstep_op* op, lockstep_sizes* sizes) {
  return op->mode == LOCKSTEP_ADD_FLOAT32 ? LOCKSTEP_OK : LOCKSTEP_UNSUPPORTED;
}
static lockstep_status invoke(const lockstep_op* op, void* persistent, void* scratch, const char** path) {
  for (int at = 0; at < op->add.y.count; ++at) {
    const float y = ((float*)op->add.a.data)[at] + ((float*)op->add.b.data)[at];
    ((float*)op->add.y.data)[at] = !CLAMPS ? y : y > FLT_MAX ? FLT_MAX : y < -FLT_MAX ? -FLT_MAX : y;
  }
  return LOCKSTEP_OK;
}
const lockstep_port* lockstep_get_port(void) {
  static const lockstep_port port = {LOCKSTEP_PORT_VERSION, .profile = PROFILE, .query = query, .invoke = invoke};
  return &port;
}
C
readonly overflows='add float32 a=200 values=nonfinite' lstm='lstm int8 b=1 t=3 i=4 c=5'
expect 0 'Wrote 2 of 2' export "$overflows" "$lstm" --format c --out both
runs both add.c 0 'OK: 1 passed, 0 failed, 1 declined' -DPROFILE=NULL -DCLAMPS=1
runs both add.c 0 'OK: 1 passed, 0 failed, 1 declined' -DPROFILE='"onert"' -DCLAMPS=0
runs both add.c 1 'a result is wrong' -DPROFILE=NULL -DCLAMPS=0
runs both add.c 1 'a result is wrong' -DPROFILE='"onert"' -DCLAMPS=1
runs both add.c 2 'again with --profile mine.toml' -DPROFILE='"mine.toml"' -DCLAMPS=0
# A device cannot judge that LSTM to one step, but the port does not take it.
runs both add.c 0 'OK: 1 passed' -DPROFILE='"int8-one-step"' -DCLAMPS=1

# As for `check`, a profile that is named replaces the port's.
expect 0 'Wrote' export "$overflows" --format c --profile onert --out named
runs named add.c 0 'OK: 1 passed' -DPROFILE=NULL -DCLAMPS=0
runs named add.c 1 'a result is wrong' -DPROFILE=NULL -DCLAMPS=1

# The flash has room for one form of this case.
expect 0 'Wrote' export 'add float32 a=110 values=nonfinite' --format c --flash 34 --out full
runs full add.c 0 'OK: 1 passed' -DPROFILE=NULL -DCLAMPS=1
runs full add.c 2 'The profiles differ' -DPROFILE='"onert"' -DCLAMPS=0
