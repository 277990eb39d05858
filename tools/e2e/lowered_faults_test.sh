#!/bin/bash
# The gate catches each planted graph or importer fault, and passes the rewrites that are right.
source tools/e2e/harness.sh
use_litert_python
export LOCKSTEP_PYTHON=$python
check=(check --target "python:$here/graph_faults/adapter.py" --filter 'graph; file')

for fault in none reassociate fold-scale; do FAULT=$fault expect 0 'none failed' "${check[@]}"; done

# A fusion need not saturate, so the bounds let cancel_round_trip pass.
mapfile -t faults < <(sed -nE 's/^(def|class) ([a-zA-Z]\w+).*/\2/p' "$here"/graph_faults/{known,shipped,unseen}.py |
  grep -v cancel_round_trip | tr -d _ | tr '[:upper:]' '[:lower:]')
((${#faults[@]} >= 20)) || fail "only ${#faults[@]} faults were found"
for fault in "${faults[@]}"; do
  FAULT=$fault expect 1 'stopped at the first' "${check[@]}" --fail-fast --json report.json
  grep -q 'graph_faults/\|\.py:[0-9]*)$' <(query report.json 'j["results"][-1]["failure"]["message"]' | head -1) &&
    [[ $fault != refusepair ]] && fail "$fault fails by an accident of its own"
  replay=$(query report.json '(lambda g: g.get("shrunk", g)["case"])(j["groups"][0])')
  FAULT=$fault expect 1 '' "${check[@]:0:3}" --case "$replay"
  FAULT=none expect 0 '' "${check[@]:0:3}" --case "$replay"
done
