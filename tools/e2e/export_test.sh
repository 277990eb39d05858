#!/bin/bash
# Exported models run in real LiteRT with no help from Lockstep, and files: judges what it wrote.
source tools/e2e/harness.sh
readonly LOOP=$root/conformance/folder/run_export.py
use_litert_python

recipes=(
  "add "{float32,float16,int32,int64,int16-plain,uint8,int8,int16}" a=?2x1x3 b=4x3 act=relu calls=run,resize"
  "add int16-shift a=9 const=b"
  {rnn,lstm}" "{float,hybrid-sym,hybrid-u8-asym}" b=2 t=?3 i=4 c=5 calls=warm,resize,reset"
  "lstm "{float,hybrid-asym,int8}" b=2 t=3 i=4 c=5 o=5 time_major cifg peephole layer_norm calls=run,run"
  {birnn,bilstm}" "{float,hybrid-asym}" b=2 t=?3 i=4 c=5 aux aux_i=4 calls=warm,reset"
  "bilstm float b=2 t=3 i=4 c=5 merge_outputs time_major"
  {rnn,lstm}"-step "{float,hybrid-sym}" b=2 i=4 c=5 calls=warm,run" "lstm-step int8 b=2 i=4 c=5 calls=warm"
)
"$lockstep" export "${recipes[@]}" --out cases >/dev/null
passes=${recipes[*]/*/pass}
expect_statuses 1 "${passes//pass/fail}" "" files:cases cases
"$python" "$LOOP" cases
expect_statuses 0 "$passes" "" files:cases cases

# Both directions must be there.
"$lockstep" export "birnn float t=2 i=3 c=4" --out half >/dev/null
"$python" "$LOOP" half
rm half/output0_y_bw.npy
expect_statuses 1 fail "output0_y_bw.npy" files:half half

# A real bug comes through the files too.
"$lockstep" export "lstm float t=2 i=3 c=4 act=none" --out bug >/dev/null
"$python" "$LOOP" bug
expect_statuses 1 fail "call 0, step 0" files:bug bug
