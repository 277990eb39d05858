#!/bin/bash
# `bench` through the command line. It checks what is timed, never how long it took.
# With --peers, it also runs the real LiteRT and ONNX Runtime.
set -u

output=$TEST_TMPDIR/output json=$TEST_TMPDIR/bench.json
port=port:tools/bench/float_add_port.so
failures=0

# Usage: expect EXIT_CODE TIMED TEXT ARGUMENT...  TIMED lists the JSON's results, in order.
expect() {
  local code=0 timed=""
  rm -f "$json"
  tools/lockstep bench --seconds 0.001 --json "$json" "${@:4}" >"$output" 2>&1 || code=$?
  [[ ! -e $json ]] || timed=$(python3 -c '
import json, sys
print(*(r["target"] for r in json.load(sys.stdin)["results"] if isinstance(r["ns"], float)))' <"$json")
  if [[ $code != "$1" || $timed != "$2" ]] || ! grep -qF -- "$3" "$output"; then
    echo "FAILED: ${*:4}: expected exit $1, '$2' and '$3'; got exit $code, '$timed' and:"
    cat "$output"
    failures=$((failures + 1))
  fi
}

if [[ ${1-} == --peers ]]; then
  for name in lstm/float/mnist lstm/hybrid/mnist; do
    expect 0 "avx2 litert onnxruntime" "$name" --peers --target avx2 --filter "$name"
  done
  expect 0 "avx2 litert litert-xnnpack" add/int8/same --peers --target avx2 --filter add/int8/same
  exit $((failures > 0))
fi

expect 0 "reference eigen avx2" "geometric mean" --filter lstm/float/mnist
expect 0 "reference avx2" lstm/int8/mnist --filter "INT8 mnist"
expect 0 avx2 "rnn_float.tflite#0.0" models/samples/rnn_float.tflite --target avx2
expect 0 avx2 "against plain" --target avx2 --variants --filter int8/peephole
expect 0 "$port" add/float32/same --target "$port" --filter float32/same
FAULT=wrong expect 1 avx2 "element 75263" --target avx2 --target "$port" --filter float32/same
FAULT=crash expect 1 "" SIGABRT --target "$port" --filter float32/same
expect 2 "" "nothing was timed" --target "$port" --filter lstm/int8/mnist
expect 2 "" "cannot time neon" --target neon
expect 2 "" "no name matches" --filter gru
expect 2 "" missing.tflite missing.tflite
exit $((failures > 0))
