#!/bin/bash
# fuzz, and the shrinking in check, through the real command line.
source tools/e2e/harness.sh

expect 0 "OK: 300 cases" fuzz --target reference --cases 300 --filter 'bytes<9000' --json right.json --junit right.xml
grep -q 'tests="1" failures="0" errors="0"' right.xml || fail "JUnit has no passing test"
same "a right kernel's findings" "$(query right.json "j['format'], j['findings']")" "1 []"

# Two bugs give two findings, whose folders fail on their target and pass on a right one.
bugs=(--target fault:relu6-as-relu fault:reset-ignored --filter 'rnn bytes<3000' --cases 1100)
expect 1 "2 findings" fuzz "${bugs[@]}" --jobs 1 --out one --json one.json
same "the findings" "$(query one.json "*(f['trigger'].split(' ', 2)[2] for f in j['findings']), sep='; '")" \
  "act=relu6; calls>1 reset"
same "their sizes" "$(query one.json "*(f['elements'] for f in j['findings'])")" "6 6"
expect 1 "FAILED: 1 of 2 results" check one --target fault:reset-ignored
expect 0 "OK: 2 passed" check one --target reference
[[ -e $(echo one/*/call1_actual.npy) ]] || fail "a finding has no actual output"

expect 1 "2 findings" fuzz "${bugs[@]}" --jobs 3 --out three --json three.json \
  --junit three.xml --markdown three.md --html three.html
same "the failures in JUnit" "$(grep -c '<failure ' three.xml)" 2
for file in three.{md,html}; do grep -qF 'act=relu6: ' "$file" || fail "$file lacks a finding"; done
same_campaign one three

# A campaign that has ended goes on to more cases, and otherwise starts over.
expect 1 "FAILED: 130 cases" fuzz "${bugs[@]:0:5}" --cases 130 --out more
expect 1 "resuming after 130 cases" fuzz "${bugs[@]}" --out more --json more.json
same_campaign one more
expect 1 "starting over" fuzz "${bugs[@]:0:5}" --cases 130 --out more

# Killed again and again, it ends as if it never had been.
for delay in 0.02 0.05 0.08 0.11 0.14 0.17 0.2; do
  "$lockstep" fuzz "${bugs[@]}" --out killed >/dev/null 2>&1 &
  sleep "$delay"
  stop KILL
done
expect 1 "2 findings" fuzz "${bugs[@]}" --out killed --json killed.json
same_campaign one killed

# Those kills may all come before the first save. This one comes after it, and before the end.
endless=(fuzz --target fault:relu6-as-relu --filter rnn --jobs 1)
"$lockstep" "${endless[@]}" --out endless --time 1000 >/dev/null 2>&1 &
eventually has_finding endless || fail "a finding is not written at once"
expect 2 "already running" "${endless[@]}" --out endless
stop KILL
expect 1 "FAILED" check endless --target fault:relu6-as-relu
saved=$(query endless/campaign-*.json 'j["cases"]')
expect 1 "resuming after $saved case" "${endless[@]}" --cases $((saved + 300)) --out endless --json endless.json
expect 1 "FAILED" "${endless[@]}" --cases $((saved + 300)) --out unbroken --json unbroken.json
same_campaign unbroken endless
expect 1 "resuming after $((saved + 300)) cases" "${endless[@]}" --out endless --time 0.2

rm log
"$lockstep" fuzz --target reference --jobs 1 --time 1000 --out stopped >log 2>&1 &
eventually grep -qs cases/s log || fail "there is no progress in the log"
stop TERM
same "the exit code after SIGTERM" "$code" 2
grep -q "the same command resumes it" log || fail "SIGTERM gives no advice"

# Crashes, hangs, waivers, and a target that is mended without a new file.
# The trait `elements` is that of the largest call, so a resized case or a decoy could have 7 unseen.
port=(--target "port:$here/faulty_port.so" --filter 'add int32 act=none rank=1 elements<16 !broadcast !resize !invalid host!=decoy')
FAULT=aborts-on-7 expect 1 "last words" fuzz "${port[@]}" --cases 250 --out crash --json crash.json
same "the crash" "$(query crash.json "*(f['case'] for f in j['findings'])")" "add int32 a=7 b=7 seed=0"
FAULT=hangs expect 1 timeout fuzz "${port[@]}" --cases 1 --timeout 0.3 --out hang
printf '[[waiver]]\ncases = "add elements=7"\nreason = "known"\n' >waivers.toml
FAULT=aborts-on-7 expect 0 waived fuzz "${port[@]}" --cases 250 --waivers waivers.toml --out waived
FAULT=fails expect 1 "1 finding" fuzz "${port[@]}" --cases 5 --out mended
expect 0 "no longer fails" fuzz "${port[@]}" --cases 10 --out mended
has_finding mended || fail "a mended finding is not kept as a regression test"
FAULT=declines expect 2 "passed no valid case" fuzz "${port[@]}" --cases 5 --out declined

# A resumed campaign does not run its earlier cases again: the port would now decline them.
FAULT=none expect 0 "OK: 20 cases" fuzz "${port[@]}" --cases 20 --out kept
FAULT=declines expect 0 "resuming after 20" fuzz "${port[@]}" --cases 50 --out kept --json after.json
holds after.json '[c["unsupported"] for c in j["counts"].values()] == [30]'

# check shrinks recipes, and a model's case to a recipe or else to a folder.
expect 1 "shrunk: lstm int8 b=1 t=1 i=1 c=2 o=1 peephole" check --target fault:peephole-over-outputs \
  --case 'lstm int8 b=2 t=4 i=9 c=12 o=5 peephole cifg calls=run,run'
expect 1 "shrunk: lstm float b=1 t=2 i=1 c=1" check "$samples/lstm_float.tflite" --target fault:state-not-advanced
expect 0 "" export 'add int8 a=40x50 scales=narrow seed=1' --out narrow
expect 1 "shrunk: small/add-int8-value" check narrow --target fault:narrowed-before-saturation --out small
same "the shrunk shape" "$(query small/*/manifest.json "j['static_output']['shape']")" "[1, 16]"
expect 1 "FAILED" check small --target fault:narrowed-before-saturation

touch file
echo '{"format": 1, "comm' >"$(echo one/campaign-*.json)"
expect 2 "not a whole report" fuzz "${bugs[@]}" --out one
expect 2 "cannot create the folder file/x" fuzz --target reference --out file/x
expect 2 "--cases must be from 1" fuzz --cases 0
expect 2 "--time must be above 0" fuzz --time 0
expect 2 "--sbatch needs --slurm" fuzz --sbatch=--hold
expect 2 "does not go with --shard" fuzz --slurm 2 --shard 1/2
