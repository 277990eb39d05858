#!/bin/bash
# The gate catches every planted fault in every one of its modes, and raises no false alarm.
source tools/e2e/harness.sh

expect 0 "; 0 false alarms" selftest --each-mode --no-baseline --json all.json
holds all.json '{r["suite"]["status"] for r in j["results"]} == {"caught", "quiet"}'
same "the bugs that were not planted" "$(comm -3 <(query all.json '*sorted({r["fault"] for r in j["results"]}), sep="\n"' | sort) \
  <("$lockstep" selftest --list | awk '$2 != "conforming" || $1 == "none" { print $1 }' | sort))" ''
# In each of the 74 modes, the judge rejects a subtle fault by its values alone.
holds all.json 'len({r["modes"][0] for r in j["results"]
                    if r["origin"] == "subtle" and r["suite"]["kind"] == "value"}) == 74'

# A port may hide its state.
hidden=(update-not-saturated wide-clip-only-at-store stored-cell-in-fixed-point shut-output-skips-cell
  latched-vector-skipped steady-step-skipped cell-winds-up)
expect 0 "fault:cell-winds-up+hidden" selftest "${hidden[@]}" --hide-state --no-baseline
expect 1 "MISSED warm-state-ignored" selftest warm-state-ignored --hide-state --cases 2000 --no-baseline

# A suite that is too weak fails the self-test.
expect 1 "MISSED scales-of-last-prepare" selftest scales-of-last-prepare --suite gate@1 --no-baseline
expect 1 "MISSED stride-in-16-bits" selftest stride-in-16-bits --cases 20 --no-baseline

# A tolerance of one step hides a tie that the gate finds.
expect 0 "naive tester: caught 1 of 2" selftest add-ties-up add-activation-dropped --cases 2000 --json two.json
holds two.json '[r["baseline"]["status"] for r in j["results"]] == ["caught", "missed"]'

# The command that it prints replays the catch, and `check` stops at the same case.
recipe=$(sed -n "s/.* --target fault:add-ties-up --case '\(.*\)'$/\1/p" log)
expect 1 "allowed exactly" check --target fault:add-ties-up --case "$recipe"
expect 0 "1 passed" check --target fault:none --case "$recipe"
expect 1 "$recipe" check --target fault:add-ties-up --fail-fast --json first.json
holds first.json "j['results'][-1]['case'] == '$recipe'"

expect 0 "sum-pairwise-fma" selftest --list
expect 0 "caught 1 of 1" selftest Reset-Ignored --no-baseline
expect 2 "no fault named" selftest no-such-fault
expect 2 "no fault named" check --target fault:no-such-fault
expect 2 "its folder does not exist" selftest --json missing/out.json
