#!/bin/bash
# fuzz, and the shrinking in check, through the real command line.
set -uo pipefail
# shellcheck source=tools/cli/campaign_helpers.sh
source tools/cli/campaign_helpers.sh

cases() { query "$1" "*(f['case'] for f in j['findings']), sep='; '"; }

run 0 "OK: 300 cases" fuzz --target reference --cases 300 --filter 'bytes<9000' --json right.json
same "a right kernel's findings" "$(query right.json "j['format'], j['findings']")" "1 []"

# Two bugs give two findings, whose folders fail on their target and pass on a right one.
bugs=(--target fault:relu6-as-relu fault:reset-ignored --filter 'rnn bytes<3000' --cases 1100)
run 1 "2 findings" fuzz "${bugs[@]}" --jobs 1 --out one --json one.json
same "the findings" "$(query one.json "*(f['trigger'].split(' ', 2)[2] for f in j['findings']), sep='; '")" \
  "act=relu6; calls>1 reset"
same "their sizes" "$(query one.json "*(f['elements'] for f in j['findings'])")" "6 6"
run 1 "FAILED: 1 of 2 results" check one --target fault:reset-ignored
run 0 "OK: 2 passed" check one --target reference
[[ -e $(echo one/*/call1_actual.npy) ]] || fail "a finding has no actual output"

run 1 "2 findings" fuzz "${bugs[@]}" --jobs 3 --out three --json three.json
same_campaign one.json three.json
same_findings one three

# A campaign that has ended goes on to more cases, and otherwise starts over.
run 1 "FAILED: 130 cases" fuzz "${bugs[@]:0:5}" --cases 130 --out more
run 1 "resuming after 130 cases" fuzz "${bugs[@]}" --out more --json more.json
same_campaign one.json more.json
same_findings one more
run 1 "starting over" fuzz "${bugs[@]:0:5}" --cases 130 --out more

# Killed again and again, it ends as if it never had been.
for delay in 0.02 0.05 0.08 0.11 0.14 0.17 0.2; do
  "$LOCKSTEP" fuzz "${bugs[@]}" --out killed >/dev/null 2>&1 &
  sleep "$delay"
  kill -KILL $! 2>/dev/null
  wait $! 2>/dev/null
done
run 1 "2 findings" fuzz "${bugs[@]}" --out killed --json killed.json
same_campaign one.json killed.json
same_findings one killed

has_finding() { compgen -G "$1/*/manifest.json" >/dev/null; }
endless=(fuzz --target fault:relu6-as-relu --filter rnn --jobs 1 --out endless)
"$LOCKSTEP" "${endless[@]}" --time 1000 >/dev/null 2>&1 &
eventually has_finding endless || fail "a finding is not written at once"
run 2 "already running" "${endless[@]}"
kill -KILL $!
wait $! 2>/dev/null
run 1 "FAILED" check endless --target fault:relu6-as-relu
run 1 "resuming after" "${endless[@]}" --time 0.2

"$LOCKSTEP" fuzz --target reference --jobs 1 --time 1000 --out stopped >stopped.log 2>&1 &
eventually grep -q cases/s stopped.log || fail "there is no progress in the log"
kill -TERM $!
wait $!
same "the exit code after SIGTERM" $? 2
grep -q "the same command resumes it" stopped.log || fail "SIGTERM: $(cat stopped.log)"

# Crashes, hangs, waivers, and a target that is mended without a new file.
port=(--target "port:$HERE/faulty_port.so" --filter 'add int32 act=none rank=1 !broadcast !invalid')
FAULT=aborts-on-7 run 1 "last words" fuzz "${port[@]}" --cases 250 --out crash --json crash.json
same "the crash" "$(cases crash.json)" "add int32 a=7 b=7 seed=0"
FAULT=hangs run 1 timeout fuzz "${port[@]}" --cases 1 --timeout 0.3 --out hang
printf '[[waiver]]\ncases = "add elements=7"\nreason = "known"\n' >waivers.toml
FAULT=aborts-on-7 run 0 waived fuzz "${port[@]}" --cases 250 --waivers waivers.toml --out waived
FAULT=fails run 1 "1 finding" fuzz "${port[@]}" --cases 5 --out mended
run 0 "no longer fails" fuzz "${port[@]}" --cases 10 --out mended
has_finding mended || fail "a mended finding is not kept as a regression test"
FAULT=declines run 2 "passed no valid case" fuzz "${port[@]}" --cases 5 --out declined

# check shrinks recipes, and a model's case to a recipe or else to a folder.
run 1 "shrunk: lstm int8 b=1 t=1 i=1 c=2 o=1 peephole" check --target fault:peephole-over-outputs \
  --case 'lstm int8 b=2 t=4 i=9 c=12 o=5 peephole cifg calls=run,run'
run 1 "shrunk: lstm float b=1 t=2 i=1 c=1" check "$SAMPLES/lstm_float.tflite" --target fault:state-not-advanced
run 0 "" export 'add int8 a=40x50 scales=narrow seed=1' --out narrow
run 1 "shrunk: small/add-int8-value" check narrow --target fault:narrowed-before-saturation --out small
same "the shrunk shape" "$(query small/*/manifest.json "j['static_output']['shape']")" "[1, 16]"
run 1 "FAILED" check small --target fault:narrowed-before-saturation

touch file
echo '{"format": 1, "comm' >"$(echo one/campaign-*.json)"
run 2 "not a whole report" fuzz "${bugs[@]}" --out one
run 2 "cannot create the folder file/x" fuzz --target reference --out file/x
run 2 "--cases must be from 1" fuzz --cases 0
run 2 "--time must be above 0" fuzz --time 0
run 2 "--sbatch needs --slurm" fuzz --sbatch=--hold
run 2 "does not go with --shard" fuzz --slurm 2 --shard 1/2
finish
