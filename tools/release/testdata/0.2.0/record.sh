#!/bin/bash
# How release 0.2.0 (commit ba2bb60) made this folder. It is a record: running it with a later
# Lockstep would pin nothing.
# Usage: record.sh LOCKSTEP CHECKOUT
cd "$(dirname "$0")" || exit
export LOCKSTEP_COMMAND=lockstep
ln -s "$("$1" --share)/workers" workers
clang-19 -O2 -shared -fPIC ../port.c -o port.so -lm
small='add int8 elements=17; rnn float c=3 i<5; lstm float c=3 i<5'

# A port that a later release judges more strictly: it spreads NaN, and labels a fallback.
cat >lax.c <<'C'
#define lockstep_get_port example_port
#include "examples/port/port.c"
#undef lockstep_get_port
static lockstep_status lax(const lockstep_op* op, void* kept, void* scratch, const char** path) {
  const lockstep_status status = invoke(op, kept, scratch, path);
  const lockstep_sequence* s = &op->sequence;
  int finite = 1;
  if (op->mode == LOCKSTEP_ADD_INT8) return *path = "generic fallback", status;
  for (int i = 0; i < s->x.count; ++i) finite &= isfinite(((float*)s->x.data)[i]) != 0;
  for (int i = 0; !finite && i < s->y.count; ++i) ((float*)s->y.data)[i] = NAN;
  return status;
}
const lockstep_port* lockstep_get_port(void) {
  static lockstep_port port;
  port = *example_port();
  port.invoke = lax;
  return &port;
}
C
clang-19 -O2 -shared -fPIC -iquote "$2" -iquote "$2/models" lax.c -o lax.so -lm
"$1" certify --target 'exec:MODE=lax workers/library_worker ./lax.so' --out certificate-lax \
  --scope 'add int8 elements=17 rank=1; rnn float values=nonfinite bytes<3000; rnn float c=3 i<3'
"$1" certify --target avx2 --out certificate \
  --scope 'add float16 elements=17 rank=1; lstm diagonal c=3 i<3; lstm float i=64 bytes<9000; bilstm int8 c=1 i=1; lstm hybrid-sym values=tiny c<3'

check=("$1" check --target 'exec:BUGS=tail workers/library_worker ./port.so' --filter "$small")
"${check[@]}" --json whole.json
for shard in 1 2; do "${check[@]}" --shard $shard/2 --json shard-$shard.json; done
"$1" check --target litert-xnnpack --suite gate@1 --filter 'add float32 elements=17; rnn float c=3 i=1' \
  --json xnnpack.json
"$1" check --target avx2 --case 'add int8 a=3' --json r.json --junit r.xml --markdown r.md --html r.html
BUGS=tail,relu6 "$1" fuzz --target port:port.so --filter 'bytes<900 !invalid' --cases 500 --seed 3 --out findings

"$1" export --out export 'add float16 a=3' 'lstm float c=2 diagonal' 'birnn float t=2 c=2'
"$1" export --out traced --trace 'rnn float t=2 c=2'
"$1" identify --target fault:tanh-12-bits --filter 'rnn float c=3' --out identified.toml
printf 'extends = "micro"\none_step_add = true\n' >micro.toml
rm workers lax.c ./*.so
