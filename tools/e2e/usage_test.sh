#!/bin/bash
# Help, and wrong usage that must be named and give exit code 2.
source tools/e2e/harness.sh

expect 0 'lockstep ' --version
expect 2 'Usage'
expect 0 Subcommands: --help
commands=$(sed -n '/^Subcommands:/,/^$/s/^  \([a-z]*\) .*/\1/p' log)
[[ $commands == *check*verify* ]] || fail "--help does not list the commands"
for command in $commands; do
  expect 0 "Usage: lockstep $command" "$command" --help
  expect 2 'Run with --help' "$command" --no-such-flag
done
expect 0 'neon-dot' targets

# Nothing large may be allocated on the way to a refusal. ASan itself reserves terabytes.
[[ -n ${SANITIZED-} ]] || ulimit -v 1000000
expect 2 'conv' check --case 'conv float'
expect 2 'int4' check --case 'lstm int4'
expect 2 'peephole' check --case 'rnn float peephole'
expect 2 'cannot be broadcast' check --case 'add int8 a=2x3 b=4x3'
expect 2 'limit' check --case 'add int8 a=1x1x1x1x1x1x1x1x1'
expect 2 'limit' check --case 'add int8 a=60000x1 b=1x60000'
expect 2 'limit' check --case 'lstm float c=60000'
expect 2 'limit' check --case 'rnn float t=2000000000 b=2000000000'
expect 2 'no suite' check --suite gate@999
expect 2 'avx3' check --target avx3
expect 2 'peepole' check --target avx2 --filter 'lstm peepole'
expect 2 '3/2' check --target avx2 --shard 3/2
expect 2 'negative' check --target avx2 --seed -1
expect 2 'nowhere/report.json' check --target avx2 --case 'add int8 a=3' --json nowhere/report.json
expect 2 'ERROR: ' check --target avx2 --case 'add int8 a=3' --filter lstm
expect 2 'ERROR: ' check --target eigen --case 'add int8 a=3'

expect 0 'OK: 1 passed' check --target AVX2 --case $' LSTM  Float C=3 T=2\r' --json spelled.json
holds spelled.json 'j["format"] == 1 and j["results"][0]["case"] == "lstm float b=1 t=2 i=1 c=3 seed=0"'

# A right kernel under another arithmetic's profile shows all that a failure says.
expect 1 'it would pass with --profile litert' check --target avx2 --profile single-rounding \
  --case 'add int8 a=256x256 values=sweep scales=dyadic'
grep -qE 'element [0-9]+ at .*: got -?[0-9]+, allowed exactly -?[0-9]+' log || fail 'no place and value'
replay=$(sed -n 's/^  replay: //p' log)
bash -c "$replay" >log && fail "this passes: $replay"
grep -q '^FAILED: 1 of 1' log || fail "this does not replay the failure: $replay"
