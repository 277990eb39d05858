#!/bin/bash
# Exit code 0 rests on judged values, and whatever was left out stands next to the verdict.
source tools/e2e/harness.sh
port=(--target "port:$here/faulty_port.so")
formats=(--json r.json --junit r.xml --markdown r.md --html r.html)

# Usage: everywhere TEXT
everywhere() { for file in log r.json r.xml r.md r.html; do grep -qF -- "$1" $file || fail "$file lacks: $1"; done; }

# Empty outputs, declined cases and invalid models that the port never saw prove nothing.
export FAULT=only-empty
expect 2 'passed no valid case that has output values' check "${port[@]}" --filter 'bytes<2000; invalid' "${formats[@]}"
everywhere 'nothing was checked'
grep -q 'invalid, refused *not asked' log || fail "the worker's refusals are credited to the port"
holds r.json 'j["targets"][0]["counts"]["pass"] > 200 and j["targets"][0]["evidence"] == 0
  and len(j["situations"]) == 74 and not any(mode["reached"] for mode in j["situations"].values())'
expect 2 'that has output values' fuzz "${port[@]}" --filter 'add empty' --cases 5 --out empty
expect 0 'OK: 1 passed' check "${port[@]}" --case 'add int8 a=0x3'
expect 2 'nothing was checked' check "${port[@]}" --case 'add int8 a=0x3' 'add int8 a=3'

expect 0 '' export --suite gate --filter 'add int8 empty' --out empties
expect 2 'that has output values' check empties "${port[@]}" --json r.json
expect 2 'that has output values' merge r.json
expect 0 'OK: 1 passed' check --case empties/000001-add "${port[@]}"

# A whole suite needs evidence in each mode of the scope.
FAULT=int32-and-empty SCOPE='add int32 !broadcast act=none; add int8 empty' \
  expect 2 'no pass that judged output values in add int8' check "${port[@]}"

# Without a scope, a port must take most of a mode that it runs. The scope that it is told will do.
export FAULT=declines-most
few=(--filter 'add int32 !broadcast act=none bytes<900')
expect 2 "Its scope seems to be 'add int32 elements=1'" check "${port[@]}" "${few[@]}"
SCOPE='add int32 elements=1' expect 0 'OK: ' check "${port[@]}" "${few[@]}"
expect 2 'has no scope, and declined' fuzz "${port[@]}" --filter 'add int32 act=none rank>=3' --cases 500 --out declined

# A fallback is no pass, unless it is the kernel's own scalar loop. A wrong value still fails.
FAULT='' LABEL='CPU Fallback' expect_statuses 2 inconclusive 'left to a fallback: CPU Fallback' "${port[1]}"
FAULT=wrong LABEL='CPU Fallback' expect_statuses 1 fail '' "${port[1]}"
FAULT='' LABEL='scalar fallback' expect_statuses 0 pass '' "${port[1]}"
FAULT='' LABEL=fallback expect 2 'inconclusive' explain "${port[@]}" --case "$one_case"
FAULT='' LABEL=fallback expect 1 'was pass, is now inconclusive' check "${port[@]}" --case "$one_case" --baseline report.json

# A level in a certificate needs evidence too.
export FAULT=computes-nothing
SCOPE=empty expect 1 'FAILED: 0 of 21 modes' certify "${port[@]}" --out empty-only --json r.json
holds r.json 'j["exit_code"] != 0'
printf '[[waiver]]\ncases = "add"\nreason = "all of it"\n' >all.toml
SCOPE='add int8 bytes<900' expect 1 'NO EVIDENCE  add int8' certify "${port[@]}" --waivers all.toml --out waived
unset FAULT
expect 0 'VERIFIED' verify "$here/testdata/overrated-certificate"
grep -q 'WARNING: the level of add int8 would no longer be granted' log || fail 'no warning'

# So does each operator of a model, but for an ADD that the target declined.
echo 'float_bits = 8' >coarse.toml
expect 2 'lstm_float.tflite#0.1 (lstm float)' check "$samples/lstm_float.tflite" --target avx2 --profile coarse.toml "${formats[@]}"
holds r.json 'j["targets"][0]["evidence"] > 0'
everywhere 'NO EVIDENCE'
for file in r.xml r.md; do grep -qF 'floats need only 8 bits' $file || fail "$file hides the profile"; done
expect 2 'NO EVIDENCE' check --case "$samples"/lstm_float.tflite#0.1 "$one_case" --target avx2 --profile coarse.toml
expect 2 'outside its scope. To check only the ADDs, give --filter add' \
  check "$samples"/lstm_{int8,float}.tflite --target eigen "${formats[@]}"
everywhere 'lstm_int8.tflite#0.1 (lstm int8)'
expect 0 'NOT CHECKED: eigen declined' check "$samples"/lstm_{int8,float}.tflite --target eigen --filter add

# A loosened profile shows in the verdict, and cannot pass for a built-in one.
printf 'name = "LiteRT"\nadd_tolerance = 1\n' >loose.toml
expect 0 'OK: 1 passed, none failed, on a loosened profile (modified-litert)' \
  check --target avx2 --case "$one_case" --profile loose.toml "${formats[@]}"
for file in r.md r.html; do grep -q 'none failed, on a loosened' $file || fail "$file hides it"; done
expect 0 'findings, on a loosened profile' fuzz --target avx2 --filter 'add int8' --cases 9 --profile loose.toml
echo 'extends = "micro"' >micro.toml
expect 0 'profile micro:' check --target avx2 --case "$one_case" --profile ./micro.toml

# A model's weights of -128 are judged like any others.
expect 0 '' export 'rnn hybrid-sym i=32 c=4 values=minus128' --out minus128
for target in litert fault:weight-minus-128-sign; do
  expect 1 'the reason is a weight of -128' check minus128/model.tflite --target $target
done
expect 1 'FAILED' check minus128/model.tflite --target fault:tanh-12-bits
! grep -q 'the reason is' log || fail 'another bug is put down to the weights'

# A lowered layer is judged when all of its arithmetic is, and by the target itself.
loop=$here/testdata/keras3_lstm_loop.tflite
expect 0 'logistic float32' check "$loop" --target avx2 --modes
! grep -q 'NOT CHECKED' log || fail 'data movement is listed as unchecked'
expect 1 'FAILED' check "$loop" --target fault:fc-tail-lanes-stale+first-element-added
FAULT='' expect 2 'was not judged on the recurrent layer' check "$loop" "${port[@]}"
FAULT='' expect 0 'OK: ' check "$loop" "${port[@]}" --filter add
expect 2 'give --filter add' check "$loop" --target avx2 --filter 'add; lstm'

# The same layer with HARD_SWISH for its LOGISTIC.
use_litert_python
"$python" - "$loop" <<'PYTHON'
import sys
from ai_edge_litert.tools import flatbuffer_utils
model = flatbuffer_utils.read_model(sys.argv[1])
for code in model.operatorCodes:
    if code.builtinCode == 14:
        code.builtinCode = code.deprecatedBuiltinCode = 117
flatbuffer_utils.write_model(model, "swish.tflite")
PYTHON
loop=swish.tflite
expect 2 'has a recurrent layer that was not checked' check $loop --target avx2 "${formats[@]}"
for filter in float32 '!lstm' 'add; lstm'; do expect 2 'give --filter add' check $loop --target avx2 --filter "$filter"; done
expect 0 'OK: ' check $loop --target avx2 --filter add "${formats[@]}"
everywhere '3 of 32 operators, among them some in 1 WHILE loop'
holds r.json 'j["unchecked"] == [{"op": "HARD_SWISH", "count": 3, "recurrent": True}]'
expect 0 'some in 1 WHILE loop' inspect $loop --json i.json
same 'inspect' "$(query i.json 'j["unchecked"]')" "$(query r.json 'j["unchecked"]')"
expect 0 'some in 1 WHILE loop' export $loop --out loop
expect 0 'some in 1 WHILE loop' bench $loop --target avx2 --seconds 0.001
for shard in 1 2; do expect 2 '' check $loop --target avx2 --shard $shard/2 --json $shard.json; done
expect 2 'some in 1 WHILE loop' merge 1.json 2.json

# What a model holds besides.
expect 2 'bidirectional_lstm.tflite#0.1 (bilstm float)' check --case "$here/testdata/bidirectional_lstm.tflite" --target eigen
for command in inspect 'check --target avx2'; do
  # shellcheck disable=SC2086  # the command has two words
  expect 0 "zero point (0) is not the output's" $command "$here/testdata/lstm_int8_hidden_zero_point.tflite"
done
expect 0 'intermediate 4  scale=' inspect "$samples/lstm_int8.tflite"

# A filter that selects nothing is an error on every shard; a shard that is merely empty is none.
for shard in 1/1 1/3 9/9; do
  expect 2 'no case is selected' check "$samples/rnn_float.tflite" --target avx2 --filter lstm --shard $shard
done
expect 0 '' check "$samples/rnn_float.tflite" --target avx2 --filter rnn --shard 9/9
expect 2 'none of' fuzz --target avx2 --filter 'add rank>8' --cases 10 --shard 2/2 --out none

# Arguments mean what they say, or get a word.
expect 0 'seed 10,' check --target avx2 --filter 'add int32 elements=7' --seed 010
expect 0 '--seed has no effect' check --target avx2 --case "$one_case" --seed 3
expect 0 '--baseline is empty' check --target avx2 --case "$one_case" --baseline ''
expect 0 '' export "$one_case" --out folder
expect 2 '--input is for a model' check folder --input folder/call0_tensor0.npy --target avx2
