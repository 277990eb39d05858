#!/bin/bash
# The gate suite on our own kernels.
source tools/e2e/harness.sh

if [[ -n ${SANITIZED-} ]]; then
  # No sanitizer reaches the emulated workers. in_process_gate_test has the first third.
  expect 0 'OK: ' check --target avx2 --shard 2/3
  expect 0 'OK: ' check --target eigen reference --shard 2/16
  exit
fi

# Usage: has_counts TARGET PASS INCONCLUSIVE REFUSED  Of the listed cases.
has_counts() {
  same "the counts of $1" "$(query gate.json "*map([r['status'] for c, r in
    zip(j['cases'], [r for r in j['results'] if r['target'] == '$1']) if not c.get('followed')].count,
    ('pass', 'inconclusive', 'refused'))")" "${*:2}"
}

expect 0 'OK: ' check --json gate.json
same "the table's rows for RNNs" "$(grep -c '^rnn ' log)" 1
holds gate.json "j['listed_cases'] == 58701 < len(j['cases'])"
for target in $OPTIMIZED_TARGETS; do has_counts "$target" 57589 447 665; done
expect 0 'OK: ' check --target eigen --seed 1 --filter 'float|float32' --json gate.json
has_counts eigen 6385 45 36

expect 0 'rnn hybrid-asym' check --target avx2 --filter 'rnn c=5' --modes
expect 1 'rnn hybrid-asym' check --target fault:relu6-as-relu --filter 'rnn c=5'

# As on an ARM host, or an x86-64 one without AVX2.
expect 0 'OK: ' check --target "exec:qemu-x86_64 -cpu max $root/tools/share/workers/avx2" --shard 1/40
