#!/bin/bash
# Exported models run in real LiteRT with no help from Lockstep, and files: judges what it wrote.
source tools/e2e/harness.sh
readonly LOOP=$root/conformance/folder/run_export.py
pins=$(sha256sum <"$root/tools/share/adapters/litert.txt")
readonly PYTHON=$HOME/.cache/lockstep/python/litert-${pins:0:12}/bin/python

"$lockstep" targets litert >/dev/null # installs it

recipes=(
  "add "{float32,float16,int32,int64,int16-plain,uint8,int8,int16}" a=?2x1x3 b=4x3 act=relu calls=run,resize"
  "add int16-shift a=9 const=b"
  {rnn,lstm}" "{float,hybrid-sym,hybrid-u8-asym}" b=2 t=?3 i=4 c=5 calls=warm,resize,reset"
  "lstm "{float,hybrid-asym,int8}" b=2 t=3 i=4 c=5 o=5 time_major cifg peephole layer_norm calls=run,run"
)
"$lockstep" export "${recipes[@]}" --out cases >/dev/null
passes=${recipes[*]/*/pass}
expect_statuses 1 "${passes//pass/fail}" "" files:cases cases
"$PYTHON" "$LOOP" cases
expect_statuses 0 "$passes" "" files:cases cases

# A real bug comes through the files too.
"$lockstep" export "lstm float t=2 i=3 c=4 act=none" --out bug >/dev/null
"$PYTHON" "$LOOP" bug
expect_statuses 1 fail "call 0, step 0" files:bug bug
