#!/bin/bash
# A user's own build of TFLite, as a library with the C API and as a wheel.
source tools/e2e/harness.sh
fetch_tflite_library x86_64
use_litert_python
library=tflite:x86_64.so
readonly l1='lstm float c=2 act=none' wraps='add int8 a=16 scales=narrow'
hash_of() { sha256sum <"$1" | cut -d' ' -f1; }

expect 0 'code paths: built-in kernel' check --target $library --waivers litert --shard 1/16 --json report.json
grep -qF 'checks skipped: guard scratch memory' log || fail "it does not say what it left out"
holds report.json "j['targets'][0]['identity']['sha256'] == '$(hash_of x86_64.so)'"
holds report.json '{r["case"].split()[0] for r in j["results"] if r["status"] == "pass"}
  == set("add rnn lstm birnn bilstm rnn-step lstm-step fc mul sub logistic tanh quantize dequantize gru graph".split())'
expect_statuses 1 fail '--waivers litert sets' $library --case "$l1"
for waivers in litert LiteRT "$root/tools/share/waivers/litert.toml"; do
  expect_statuses 0 'waived waived pass' '' $library --case "$l1" "$wraps" "$one_case" --waivers "$waivers"
done
# The guards name the buffer that a real bug overruns.
expect_statuses 1 fail 'past the end of h_fw' $library --case 'bilstm float b=2 c=2 merge_outputs calls=warm'
expect_statuses 0 'pass pass pass unsupported' '' $library --case 'add int8 a=2x9 b=9 in_place=a calls=run,run' \
  'lstm int8 b=2 t=?3 c=4 calls=warm,resize,reset,run' 'add float32 a=9 values=tiny' 'lstm 16x8'

# An older library, with no way to reach a state or to place a tensor.
/usr/bin/python3 -IS -c 'import sys
file = open("x86_64.so", "rb").read()
for name in b"GetTensor\0", b"SetCustomAllocationForTensor\0":
    file = file.replace(b"TfLiteInterpreter" + name, b"TfLiteInterpreter" + name.lower())
open("older.so", "wb").write(file)'
expect_statuses 0 'pass pass unsupported unsupported' 'guard y' tflite:older.so --case 'lstm float calls=run,run,reset' \
  'rnn float t=?2 calls=resize' 'lstm float calls=warm' 'add int8 a=9 in_place=a'
grep -qF 'read h' log || fail "it does not say that it read no state"

# A baseline of one build serves another.
expect 0 'OK: ' check --target $library --case "$one_case" 'lstm float calls=warm' --json base.json
expect 1 'unsupported' check --target tflite:older.so --case "$one_case" 'lstm float calls=warm' --baseline base.json
expect 0 'OK: ' check --target litert --case "$one_case" --json base.json
expect_statuses 0 pass '' "litert:$python" --case "$one_case" --baseline base.json
kernels=$(find "${python%/bin/python}" -name "$(query report.json 'j["targets"][0]["identity"]["library"]')")
holds report.json "j['targets'][0]['identity']['sha256'] == '$(hash_of "$kernels")'"
grep -qF unidirectional_sequence_lstm "$kernels" || fail "$kernels does not have the kernels"
expect_statuses 1 'fail fail' '' "litert:$python" --case "$l1" "$wraps"
expect_statuses 0 'waived waived pass' '' "litert:$python" --case "$l1" "$wraps" 'birnn float' --waivers litert
LOCKSTEP_PYTHON=$python expect_statuses 0 pass "use --target litert:$python" litert

expect_statuses 2 '' 'No such file' tflite:missing.so
expect_statuses 2 '' 'is not a shared library' "tflite:$here/harness.sh"
expect_statuses 2 '' 'is built for aarch64' "tflite:$here/faulty_worker_aarch64"
grep -qF /workers/tflite_worker_aarch64 log || fail "it does not name the worker to use"
expect_statuses 2 '' 'undefined symbol: TfLiteInterpreterCreate' tflite:/lib/x86_64-linux-gnu/libm.so.6
expect_statuses 2 '' 'It is a port' "tflite:$here/faulty_port.so"
expect_statuses 2 '' "only LiteRT's newer API" "tflite:$(dirname "$kernels")/libLiteRt.so"
expect_statuses 2 '' 'for --target tflite:LIBRARY' port:x86_64.so
expect_statuses 2 '' 'cannot run no-such-python' litert:no-such-python
expect_statuses 2 '' 'has none of ai_edge_litert, tflite_runtime, tensorflow' litert:/usr/bin/python3
