#!/bin/bash
# Other arithmetics: their profiles, the hints toward them, and `identify`.
source tools/e2e/harness.sh
port=(--target "port:$here/accelerator_port.so")
part=(--shard 1/6)

# Right to one step. Truncating passes with a warning, and two steps do not.
expect 1 "one_step_lstm = true" check "${port[@]}" --filter lstm --shard 1/40
expect 0 "OK: " check "${port[@]}" --profile int8-one-step --json report.json
holds report.json 'all(0.27 < m["error"] < 0.31 and abs(m["bias"]) < 0.05 for m in j["targets"][0]["accuracy"].values())'
! grep -q biased log || fail "rounding to nearest is called biased"
OFFSET=-0.5 expect 0 "steps too low on average" check "${port[@]}" --profile int8-one-step "${part[@]}" --json report.json
holds report.json 'abs(j["targets"][0]["accuracy"]["lstm int8"]["bias"] + 0.5) < 0.02'
OFFSET=1 expect 0 "too high on average" check "${port[@]}" --profile int8-one-step "${part[@]}"
OFFSET=2 expect_statuses 1 "fail fail" "" "${port[1]}" --profile int8-one-step \
  --case 'add int8 a=9 b=9' 'lstm int8 t=2 i=3 c=4'
OFFSET=-0.5 expect 0 "BIAS " certify "${port[@]}" --profile int8-one-step --scope 'bytes<2000' --out certificate
grep -qE '^lstm int8 +[0-9.]+x +0\.5[0-9] steps, bias -0\.[45]' certificate/certificate.txt || fail "no margin in the certificate"
expect 0 "" verify certificate

# Narrow floats: loading rounds, a value out of range proves nothing, and float32 is not float16.
half=fault:none+float16
expect_statuses 0 "pass pass inconclusive" "out of the range of float16" $half \
  --case 'lstm float t=3 i=4 c=5 o=4 proj_clip=0.6 values=saturate' 'add float32 a=99 b=99' 'add float32 a=99 b=99 values=extremes'
expect 1 "FAILED" check --target avx2 --profile float16 --case 'add float32 a=99 b=99'
expect 1 'it would pass with --profile float16' check --target $half --profile litert --case 'add float32 a=99 b=99'
expect 0 "caught 4 of 4" selftest --profile float16 wide-row-last-column hard-sigmoid clip-never-read peephole-sees-stale-cell
expect 0 "caught 4 of 4" selftest --profile micro none update-added-unsaturated recurrent-product-saturation add-ties-up fc-fed-bias-kept
expect 2 "no kernels for the profile onert" selftest --profile onert

# Margin and precision tell the arithmetics apart.
expect 0 "margin  precision" check --target avx2 $half fault:none+bfloat16 --filter 'lstm float' --shard 1/20 --json report.json
holds report.json '[round(-__import__("math").log2(t["accuracy"]["lstm float"]["error"])) for t in j["targets"]] == [23, 11, 8]'
holds report.json 'j["targets"][0]["accuracy"]["lstm float"]["margin"] > 5'

# Multipliers and validity follow a profile's keys, whatever its name.
printf 'extends = "micro"\nsingle_rounding = true\n' >base.toml
mkdir folder
printf '\xef\xbb\xbfExtends = "../base.toml"\r\none_step_lstm = true\r\n' >folder/mine.toml
lstm='lstm int8 t=3 i=4 c=5'
expect 0 "micro's multipliers" check "${port[@]}" --profile folder/mine.toml --case "$lstm" "$lstm cell_scale=-17"
expect 0 "LiteRT's multipliers" check "${port[@]}" --profile int8-one-step --case "$lstm"
expect_statuses 2 "invalid" "tflite-micro can run it" avx2 --case "$lstm cell_scale=-17"
expect_statuses 0 "pass" "" avx2 --case 'lstm 16x8 t=3 i=4 c=5 cell_scale=-17'

# A hint keeps the keys that the profile has, so that two profiles cannot point at each other.
tie='lstm int8 t=9 i=8 c=16 cifg'
expect 1 "it would pass with single_rounding = true in its profile" check --target fault:lstm-rounds-once --profile micro --case "$tie"
expect 1 "it would pass with --profile single-rounding" check --target fault:lstm-rounds-once --case "$tie"

# `identify` writes what `check` then passes.
expect 0 "That is the built-in profile litert" identify --target avx2 --shard 1/20
expect 0 "That is the built-in profile armv7" identify --target armv7 --filter 'add float32' "${part[@]}"
expect 0 "sigmoid and tanh within 0.0002" identify --target fault:tanh-12-bits --filter 'rnn float' --out found.toml
expect 0 "OK: " check --target fault:tanh-12-bits --filter 'rnn float' --profile found.toml
for hardware in 'float16 float16 values and float32 sums' 'float16-sums float16 values and float16 sums' \
  'bfloat16 bfloat16 values and float32 sums'; do
  expect 0 "${hardware#* }" identify --target "fault:none+${hardware%% *}" --filter 'lstm float' --shard 1/20
done
OFFSET=-0.5 expect 0 "That is the built-in profile int8-one-step" identify "${port[@]}" "${part[@]}"
OFFSET=1 expect 1 "no arithmetic explains" identify "${port[@]}" --filter add "${part[@]}"
expect 0 "micro_lstm = true" identify "${port[@]}" --case "$lstm cell_scale=-17"
FOLDED=1 expect 0 "mlas_add = true" identify "${port[@]}" --filter add --out mlas.toml
FOLDED=1 expect 0 "OK: " check "${port[@]}" --filter add --profile mlas.toml
FOLDED=1 OFFSET=0.001 expect 1 "FAILED" check "${port[@]}" --filter add --profile mlas.toml "${part[@]}"

# A bug stays a bug, though a wider bound would hold it, and leaves the earlier file alone.
cp found.toml before.toml
for fault in add-ties-up bound-truncated cell-clip-rounded weights-in-float16 hard-sigmoid norm-epsilon-1e-12 \
  tail-stores-full-vector tanh-12-bits+clip-never-read hard-sigmoid+float16; do
  FAULT=$fault expect 1 "no arithmetic explains" identify --target "fault:$fault" --out found.toml
done
cmp found.toml before.toml || fail "a refusal wrote a profile"
expect 2 "takes one --target" identify
expect 2 "nothing was checked" identify "${port[@]}" --filter rnn
