#!/bin/bash
# `bench` through the command line. It checks what is timed, never how long it took.
# With --peers, it also runs the real LiteRT, ONNX Runtime and oneDNN.
source tools/e2e/harness.sh
port=port:$root/tools/bench/float_add_port.so

# Usage: expect_timed EXIT_CODE TARGETS TEXT ARGUMENT...  The targets are those with a time, in order.
expect_timed() {
  rm -f bench.json
  expect "$1" "$3" bench --seconds 0.001 --json bench.json "${@:4}"
  [[ -e bench.json || -n $2 ]] || return 0
  same "timed" "$(query bench.json '*(r["target"] for r in j["results"] if isinstance(r["ns"], float))')" "$2"
}

if [[ ${1-} == --peers ]]; then
  peers=(--peers --target avx2)
  for layer in lstm/:' lowered-xnnpack' bilstm-:; do
    expect_timed 0 "avx2 litert onnxruntime onednn${layer#*:}" 'onednn 3.' "${peers[@]}" --filter "${layer%:*}float/mnist"
    expect_timed 0 "avx2 litert onnxruntime${layer#*:}" 'onnxruntime 1.' "${peers[@]}" --filter "${layer%:*}hybrid/mnist"
  done
  expect_timed 0 "avx2 litert onednn lowered-xnnpack" lstm/int8/mnist "${peers[@]}" --filter lstm/int8/mnist
  expect_timed 0 "avx2 litert onednn lowered-xnnpack" '#0.0' "$samples/lstm_int8.tflite" "${peers[@]}" --filter '#0.0'
  expect_timed 0 "avx2 litert litert-xnnpack" fc/int8/lstm-16 --avx2-peers --target avx2 --filter fc/int8/lstm-16
  expect_timed 0 "avx2 litert litert-xnnpack" add/int8/same "${peers[@]}" --filter add/int8/same
  for row in fc/int8/lstm-16 tanh/float32/gate-16; do
    expect 0 litert-xnnpack bench --seconds 0.001 "${peers[@]}" --filter $row
  done
  exit
fi

expect_timed 0 "reference eigen $HOST_TARGETS" "geometric mean" --filter lstm/float/mnist
expect_timed 0 "reference $HOST_TARGETS" lstm/int8/mnist --filter "INT8/ mnist"
expect_timed 0 "reference eigen $HOST_TARGETS" fc/float/gru-16 --filter fc/float/gru-16
expect_timed 0 avx2 "rnn_float.tflite#0.0" "$samples/rnn_float.tflite" --target avx2
expect_timed 0 avx2 "against plain" --target avx2 --variants --filter int8/peephole
expect_timed 0 avx2 "against plain" --target avx2 --filter birnn-hybrid/mnist
expect_timed 0 "$port" add/float32/same --target "$port" --filter float32/same
FAULT=wrong expect_timed 1 avx2 "element 75263" --target avx2 --target "$port" --filter float32/same
FAULT=crash expect_timed 1 "" SIGABRT --target "$port" --filter float32/same
expect_timed 2 "" "nothing was timed" --target "$port" --filter lstm/int8/mnist
expect_timed 2 "" "cannot time neon" --target neon
expect_timed 2 "" "no name matches" --filter convolution
expect_timed 2 "" missing.tflite missing.tflite

# A stored run is edited so that the verdict does not depend on this machine.
row=(--target reference --target avx2 --filter lstm/int8/mnist)
expect_timed 0 "reference avx2" '' "${row[@]}"
# Usage: store FILE NANOSECONDS  As if avx2 had taken that long, and the reference a second.
store() { query bench.json "json.dumps(j | {'results': [r | {'ns': $2 if r['target'] == 'avx2' else 1e9} for r in j['results']]})" >"$1"; }
store fast.json 1e-3
store slow.json 1e15
expect_timed 0 "reference avx2" 'reference  SLOWER' "${row[@]}" --baseline fast.json
holds bench.json '[(c["rival"], c["before"]) for c in j["changes"]] == [("reference", 1e12)]'
expect 0 'NOT COMPARED: 6 of 7 rows' bench --seconds 0.001 "${row[@]::4}" --filter 'lstm mnist' --baseline slow.json
! grep -q SLOWER log || fail "a gain shows as a loss"
expect_timed 2 avx2 'shares no row and rival' "${row[@]:2}" --baseline slow.json
expect_timed 2 "" 'slow.json: it has no time of eigen' --target eigen --baseline slow.json
echo '{"format": 1}' >other.json
expect_timed 2 "" 'other.json: not a result of' --baseline other.json
