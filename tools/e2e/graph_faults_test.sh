#!/bin/bash
# Faults that show only in a graph are found and reduced, and a right fusion passes.
source tools/e2e/harness.sh
use_litert_python
export LOCKSTEP_PYTHON=$python
readonly target=python:$here/graph_faults/adapter.py
readonly gru=$samples/gru_loop_float.tflite lstm=$samples/lstm_stateful_float.tflite
readonly int8=$samples/lstm_unrolled_int8.tflite variables=$here/testdata/keras_lstm_varstep_float.tflite

# Usage: reduced FAULT MODEL TEXT  Only the whole model fails, and what is saved of it fails too.
reduced() {
  rm -rf found
  FAULT=$1 expect 1 "$3" check "$2" --target "$target" --out found --json report.json
  holds report.json '[r["case"].split("#")[1] for r in j["results"] if r["status"] != "pass"] == ["graph:0"]'
  grep -qE 'A graph of [1-6] operators? ' log || fail "$1 is not reduced to six operators"
  FAULT=$1 expect 1 'FAILED: 1 of 1' check found --target "$target"
  expect 0 'the same outputs' check found --target litert-ref
}

reduced reuse-live-buffer "$gru" 'wrong only in its graph'
reduced reuse-live-buffer "$int8" '3 operators (ADD, TANH, MUL)'
reduced fuse-wrongly "$gru" 'MUL, ADD)'
reduced fuse-wrongly "$int8" 'MUL, ADD)'
reduced assign-early "$variables" 'ASSIGN_VARIABLE'
reduced alias-in-loop "$lstm" '(WHILE, '
reduced refuse-pair "$lstm" '(TANH, MUL) still shows it: RuntimeError: cannot fuse'
reduced crash-on-pair "$lstm" '(TANH, MUL) still shows it: the worker was killed by SIGABRT'

# The saved model holds none of the other weights, and Lockstep replaces only its own files there.
(($(stat -c %s found/*/model.tflite) < 1000)) || fail 'the reduced model is large'
FAULT=crash-on-pair expect 1 '' check "$lstm" --target "$target" --filter graph --out found
touch "$(echo found/*)/notes.txt"
FAULT=crash-on-pair expect 1 'already holds notes.txt' check "$lstm" --target "$target" --filter graph --out found

FAULT=split-backwards expect 1 'its SPLIT is wrong' check "$lstm" --target "$target"
FAULT=swap-operands expect 1 "the output's SUB in GRU layer 1, step 0, frame 0" check "$gru" --target "$target" --filter graph
grep -q 'shrunk: sub float32' log || fail 'the operator is not shrunk'

for model in "$lstm" "$variables"; do
  FAULT=reassociate expect 0 "as a right fusion's may" check "$model" --target "$target"
done
FAULT=lack-gather expect 0 'for want of this form of GATHER' check "$gru" --target "$target"
FAULT=lack-while expect 0 'for want of this form of WHILE' check "$gru" --target "$target"
FAULT=lack-while expect 2 'nothing was checked' check "$gru" --target "$target" --filter graph
FAULT=no-graphs expect 0 '' check "$gru" --target "$target" --json report.json
holds report.json 'not any("#graph" in c["case"] for c in j["cases"])'

# A waiver, a baseline and shards take a whole model as they take any case.
export FAULT=fuse-wrongly
printf 'format = 1\n[[waiver]]\nid = "fusion"\nreason = "known"\ncases = "graph"\n' >waivers.toml
expect 0 'waived: fusion (1)' check "$gru" --target "$target" --waivers waivers.toml
expect 0 '' check "$gru" --target "$target" --filter '!graph'
FAULT=none expect 0 '' check "$gru" --target "$target" --json right.json
expect 1 'was pass, is now fail' check "$gru" --target "$target" --baseline right.json
for shard in 1 2; do "$lockstep" check "$gru" --target "$target" --shard $shard/2 --json $shard.json >log || true; done
expect 1 'MUL, ADD) still shows it' merge 1.json 2.json --junit merged.xml
grep -q 'classname="[^"]*\.graph"' merged.xml || fail 'JUnit has no suite for the whole model'
