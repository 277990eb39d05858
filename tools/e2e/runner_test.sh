#!/bin/bash
# The runner on the host, as a vendor's simulator: every mode, and each way for a port to be wrong.
source tools/e2e/harness.sh

for port in reference avx2; do
  ARENA=200000 expect 0 'OK: ' check --target "exec:$here/${port}_simulator" --shard 1/12 --json report.json
  holds report.json 'len({" ".join(r["case"].split()[:2]) for r in j["results"] if r["status"] == "pass"}) == 74'
  # The optimized kernels ask for a copy of the weights.
  [[ $port == avx2 ]] || ! grep -q 'too large' log || fail "a case in the scope did not fit"
done
grep -qF 'trap stray reads' log || fail "it does not say that it has no guards"

# A port gets the parameters of the profile that it is judged by.
expect 1 FAILED check --target "exec:$here/reference_simulator" --profile micro --filter 'lstm int8 c=17'

build_simulator "$here/faulty_port.c"
device=exec:./simulator
FAULT=prints expect_statuses 0 pass '(emulated)' $device
FAULT=declares-overread expect_statuses 0 pass '' $device
FAULT=wrong expect_statuses 1 fail 'shrunk: add int32 a=' $device
FAULT=fails expect_statuses 1 fail 'invoke returned LOCKSTEP_ERROR' $device
FAULT=leaves-unwritten expect_statuses 1 fail 'y was left unwritten at element 6' $device
FAULT=changes-input expect_statuses 1 fail 'changed its input a' $device
for memory in end start odd; do
  FAULT=writes-past expect_statuses 1 fail 'wrote to byte 1 past the end of y (28 bytes)' $device --case "$one_case memory=$memory"
done
FAULT=declines expect_statuses 2 unsupported '' $device
FAULT=declines-in-scope expect_statuses 1 fail LOCKSTEP_UNSUPPORTED $device
three=(--case 'add int32 a='{6,7,8})
FAULT=aborts-on-7 expect_statuses 1 'pass crash pass' 'the simulator' $device "${three[@]}"
FAULT=hangs-on-7 expect_statuses 1 'pass timeout pass' 'no answer within 1 s' $device "${three[@]}" --timeout 1
FAULT=from-the-future expect_statuses 2 '' 'the port has version 99' $device
FAULT=wrong-processor expect_statuses 2 '' 'this processor cannot run the port' $device
FAULT=none expect_statuses 2 '' '--reentrant is for' $device --reentrant --case "$one_case"

# With no scope of its own, the arena is still where a certificate ends.
export FAULT=none ARENA=2048
expect_statuses 0 'pass unsupported' 'too large for the arena' $device --case "$one_case" 'add int32 a=999'
expect 0 'narrowed to: footprint<=1536' certify --target $device --scope 'add int32 !broadcast act=none' --out certificate
expect 0 EMULATED verify certificate

# A port that keeps its state to itself. It is right only if the runner calls its reset.
unset ARENA
sed -e 's/sizes->persistent = sizes->scratch = 0;/sizes->scratch = 0, sizes->persistent = 8 * op->sequence.batch * op->sequence.cells;/' \
  -e 's/(float\*)s->h.data/(float*)persistent/; s/(float\*)op->lstm.c.data/(float*)persistent + s->batch * s->cells/' \
  -e 's/\.query = query,/& .hidden_state = 1, .prepare = clear, .reset = clear,/' \
  -e '/^const lockstep_port/i static lockstep_status clear(const lockstep_op* op, void* state) {\
  return memset(state, 0, 8 * op->sequence.batch * op->sequence.cells), LOCKSTEP_OK; }' "$root/examples/tutorial/lstm.c" >hidden.c
build_simulator hidden.c
expect_statuses 0 pass '' $device --case 'lstm float b=2 t=3 i=4 c=5 calls=run,run,reset'
sed -i -e 's/\.reset = clear,/.reset = keep,/' \
  -e '/^const lockstep_port/i static lockstep_status keep(const lockstep_op* op, void* state) { return LOCKSTEP_OK; }' hidden.c
build_simulator hidden.c
expect_statuses 1 fail 'call 2' $device --case 'lstm float b=2 t=3 i=4 c=5 calls=run,run,reset'
