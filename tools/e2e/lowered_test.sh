#!/bin/bash
# Lowered layers and styles of files, in each command.
source tools/e2e/harness.sh
use_litert_python
readonly faulty=python:$here/graph_faults/adapter.py step='gru float form=step b=2 t=3 i=4 c=5'

expect 0 'graph gru ' check --target litert --filter 'graph; file' --json report.json
holds report.json 'sum(r["status"] == "pass" for r in j["results"]) > 0.99 * len(j["results"]) > 900'
expect 2 'nothing' check --target avx2 --filter graph
expect 2 'it takes one operator at a time' check --target avx2 --case "$step"
expect 2 '' check --target litert --suite gate@2 --filter graph

# Usage: selects FILTER EXPRESSION  Over the names of the cases.
selects() {
  expect 0 '' check --target litert --filter "$1 t=3 b=2 c<=4" --json report.json
  holds report.json "j['cases'] and all($2 for name in (c['case'] for c in j['cases']))"
}
selects 'lstm float' '"form=" not in name'
selects 'lstm graph' 'name.startswith("lstm") and "form=" in name'
selects 'rnn form!=step' 'name.startswith("rnn") and "form=" in name'

expect 2 'reset_before needs gru without torch' check --case 'gru float torch reset_before'
expect 2 'cifg needs a single operator' check --case 'lstm float form=loop cifg'
expect 2 "after 'gru' comes a mode, one of float, hybrid-sym" check --case 'gru uint8'
expect 2 'may have 4096 steps' check --case 'gru float t=5000'
expect 2 'is a graph, which only' explain --target litert --case "$step"

# A failure shrinks to a recipe, and then to the fewest operators or to one that is wrong alone.
export LOCKSTEP_PYTHON=$python
FAULT=fuse-wrongly expect 1 'shrunk: gru float form=unrolled b=1 t=1 i=1 c=1' check --target "$faulty" --case "$step" --out found
grep -q '3 operators (MUL, MUL, ADD)' log || fail 'the graph is not reduced'
FAULT=fuse-wrongly expect 1 '' check found --target "$faulty"
FAULT=none expect 0 '' check found --target "$faulty"
FAULT=swap-operands expect 1 'shrunk: sub float32 a=1 b=1' check --target "$faulty" --case "$step"
FAULT=ignore-outside expect 1 '' check --target "$faulty" --case 'fc float i=3 file=outside' --out styled
FAULT=ignore-outside expect 1 '' check styled --target "$faulty"

FAULT=alias-in-loop expect 1 'graph float form=loop' fuzz --target "$faulty" --filter 'lstm form=loop' --cases 30 --out findings
grep -q '1 finding' log || fail 'one fault gives several findings'
FAULT=alias-in-loop expect 1 '' check findings --target "$faulty"
unset LOCKSTEP_PYTHON

expect 0 'Wrote' export --suite gate --filter 'graph rnn reset t<=2; file=outside' --out exported
"$python" "$root/conformance/folder/run_export.py" exported 2>/dev/null
expect 0 'graph rnn ' check --target files:exported --filter 'graph; file'
expect 0 'graph rnn ' check exported --target litert
"$python" -c 'import glob, numpy as np; f = sorted(glob.glob("exported/*-graph/output0.npy"))[0]; np.save(f, np.load(f) + 1)'
expect 1 'untouched: ' check --target files:exported --filter 'graph; file'

expect 0 '4 of 4 modes' certify --target litert-xnnpack --scope 'graph lstm|gru float|int8' --out xnnpack
grep -qE '^graph gru int8 +complete' log || fail 'the layer has no level'
grep -qE 'graph lstm float: it ran [0-9]+ of [0-9]+ operators, with all the arithmetic' log || fail 'the share is missing'
expect 0 '' verify xnnpack
sed -i 's/"accelerated": /&1/' xnnpack/certificate.json
expect 1 '/accelerated must be' verify xnnpack

# This delegate takes only ADD.
partial=(--target litert --delegate "$here/test_delegate.so")
expect 2 'left to a fallback' check "${partial[@]}" --case "$step"
expect 1 'that compute to its host' certify "${partial[@]}" --scope 'graph rnn float form=step' --out partial
grep -qE '^graph rnn float +NOT CERTIFIED' log || fail 'a fallback is certified'
