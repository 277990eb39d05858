#!/bin/bash
# The gate suite on our own kernels.
source tools/cli/testing.sh

if [[ -n ${SANITIZED-} ]]; then
  # No sanitizer reaches the emulated workers. in_process_gate_test has the first third.
  expect 0 'OK: ' check --target avx2 --shard 2/3
  expect 0 'OK: ' check --target eigen reference --shard 2/16
  exit
fi

expect 0 'OK: ' check --json gate.json
for target in avx2 neon neon-dot armv7; do
  holds gate.json "(lambda s: s.count('pass') >= 10000 and {*s} == {'pass', 'inconclusive', 'refused'})(
    [r['status'] for r in j['results'] if r['target'] == '$target'])"
done
expect 0 'OK: ' check --target eigen --seed 1 --filter 'float|float32'
