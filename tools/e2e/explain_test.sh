#!/bin/bash
# A failure's inner values and likely cause, and one group for each cause.
source tools/e2e/harness.sh

tie=$("$lockstep" selftest forget-ties-up --no-baseline | sed -n "s/.* --case '\(.*\)'$/\1/p")
expect 1 "behaves like forget-ties-up: f * c rounds ties up" explain --target fault:forget-ties-up --case "$tie" --json e.json
holds e.json 'j["matches"] == ["forget-ties-up"] and 2**30 <= j["parameters"]["f_w_multiplier"] < 2**31'
# The values are those of the wrong element's step: its product is a negative tie.
holds e.json '(lambda f, c: c < 0 and f * c % 32768 == 16384)(*(j["values"][n][j["failure"]["element"]] for n in ("f", "c_before")))'
expect 0 "Derived parameters" explain --target avx2 --case "$tie"

# Another order of summing still behaves like the fault, and a backward step is found as such.
expect 1 "behaves like clip-never-read" explain --target fault:clip-never-read+sum-pairwise-fma \
  --case 'lstm float t=4 i=9 c=5 cell_clip=0.1'
expect 1 "in call 0, backward, step 2, row 0" explain --target fault:backward-clip-unset \
  --case 'bilstm float t=3 i=2 c=4 cell_clip=0.01 merge_outputs' --json e.json
holds e.json 'abs(j["values"]["h"][j["failure"]["element"] - 4] - float(j["failure"]["message"].split()[-1])) < 1e-5'

# A profile is a hypothesis too. What nothing gives has no name.
expect 1 "--profile litert" explain --target avx2 --profile single-rounding --case 'add int8 a=256x256 values=sweep scales=dyadic' --json e.json
holds e.json 'j["matches"] == ["litert"]'
OFFSET=7 expect 1 "no planted fault and no other profile" explain --target "port:$here/accelerator_port.so" --case 'add int8 a=9 b=9'
expect 2 "explain takes one" explain --target avx2 --case "$samples/lstm_int8.tflite"

# `export` has the same values for every step.
expect 0 "Wrote 1 case" export 'lstm int8 b=2 t=3 i=4 c=5 time_major' --trace --out traced
/usr/bin/python3 - <<'PYTHON' || fail "the trace does not follow the equations"
import numpy as np
t = lambda name: np.load(f"traced/call0_trace_{name}.npy")
assert (t("h").transpose(1, 0, 2) == np.load("traced/call0_expected.npy")).all()
assert (t("c") == t("f_times_c") + t("i_times_g")).all() and (t("c_before")[:, 1:] == t("c")[:, :-1]).all()
PYTHON
expect 0 "1 passed" check traced --target avx2

# `check` and `fuzz` name the cause, and each of two bugs keeps a group that replays it alone.
two=fault:subnormal-sum-flushed+nan-lost-in-relu6
expect 1 "cause:  behaves like nan-lost-in-relu6" check --target $two --filter 'add float32' --json report.json --html report.html
holds report.json 'sorted(g["matches"] for g in j["groups"]) == [["nan-lost-in-relu6"], ["subnormal-sum-flushed"]]'
holds report.json 'all(max(r["failure"]["map"]["ratios"]) > 1 for r in j["results"] if "failure" in r)'
for pair in 'subnormal-sum-flushed nan-lost-in-relu6' 'nan-lost-in-relu6 subnormal-sum-flushed'; do
  recipe=$(query report.json "[g['shrunk']['case'] for g in j['groups'] if g['matches'] == ['${pair% *}']][0]")
  expect 1 "FAILED" check --target "fault:${pair% *}" --case "$recipe"
  expect 0 "1 passed" check --target "fault:${pair#* }" --case "$recipe"
done
expect 1 "cause:  behaves like add-activation-dropped" fuzz --target fault:add-activation-dropped --filter 'add int32' --cases 100

# A heading keeps only what the smallest case needs, and one cause has one group.
expect 1 "FAIL fault:peephole-sees-stale-cell: peephole: " check --target fault:peephole-sees-stale-cell --shard 1/10 --json report.json
holds report.json 'len(j["groups"]) == 1'
