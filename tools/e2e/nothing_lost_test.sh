#!/bin/bash
# Whatever ends a run, what it found is reported, and no earlier green report stays in its place.
source tools/e2e/harness.sh
check=(check --target "port:$here/faulty_port.so")
ours=(--filter 'add int32 !broadcast act=none')

# Usage: leaves_red EXIT_CODE COMMAND...  Runs the command after a good run, with a wrong port.
leaves_red() {
  expect 0 '' "${check[@]}" --case "$one_case" --markdown r.md
  code=0
  FAULT=wrong "${@:2}" "$lockstep" "${check[@]}" --case "$one_case" --markdown r.md || code=$?
  same "the exit code of $2" $code "$1"
  ! grep -qs 'Lockstep passed' r.md || fail "$2 left a green report"
}
full_stdout() { "$@" >/dev/full 2>log; }
full_stderr() { "$@" >/dev/full 2>/dev/full; }
closed() { "$@" >&- 2>&-; }
closed_pipe() { /usr/bin/python3 -c 'import os, subprocess, sys
reader, writer = os.pipe(); os.close(reader); sys.exit(subprocess.call(sys.argv[1:], stdout=writer, stderr=writer))' "$@"; }
full_disk() (ulimit -f 0 && "$@" >/dev/null 2>&1)
for trouble in full_stdout full_stderr closed closed_pipe; do
  leaves_red 1 $trouble
  grep -q 'Lockstep failed' r.md || fail "$trouble lost the failure"
done
leaves_red 1 full_disk
grep -q 'Lockstep passed' r.md.stale || fail 'the earlier report is lost'
code=0
"$lockstep" check --case nonsense 2>/dev/full || code=$?
same 'an error with a full stderr' $code 2
FAULT=wrong expect 1 'allowed exactly' "${check[@]}" --case "$one_case" --out /proc
grep -q 'cannot write the folder /proc/' log || fail 'the unwritable folder is not named'

FAULT=wrong expect 1 'allowed exactly' "${check[@]}" --case "$one_case" --out r.md.stale/folder
expect 2 'cannot create the folder' "${check[@]}" --case "$one_case" --out r.md.stale/folder
code=0
"$lockstep" targets >/dev/full 2>log || code=$?
same 'a list that nobody got' $code 2

# Usage: interrupt SIGNAL ARGUMENT...  Waits until the port hangs.
interrupt() {
  rm -f pid
  FAULT=hangs-on-7 PID_FILE=pid env --default-signal=INT,HUP "$lockstep" "${@:2}" >log 2>&1 &
  eventually test -s pid || fail 'the port never hung'
  # Twice, as `timeout` does.
  kill "-$1" $!
  stop "$1"
}
for signal in INT TERM HUP; do
  interrupt $signal "${check[@]}" --jobs 1 --case 'add int32 a='{3,7,9} --json r.json --junit r.xml
  same "the exit code after SIG$signal" $code 2
  holds r.json 'j["stopped_early"] and "add int32 a=7 b=7" in j["unfinished"] and j["results"][0]["status"] == "pass"'
  grep -q '<error' r.xml || fail 'JUnit is green'
done
expect 2 'has not finished' merge r.json
interrupt TERM certify "${check[@]:1}" --scope "${ours[1]}" --out certificate --json r.json
holds r.json 'j["exit_code"] == 2 and "the case in hand: add int32" in j["unfinished"]'

# A worker that fails a case and later talks nonsense.
FAULT=garbles-on-7 expect 1 'PARTIAL' "${check[@]}" --jobs 1 --case 'add int32 a='{3,7,9} --json r.json
holds r.json 'j["results"][0]["status"] == "fail" and "a=7 b=7" in j["unfinished"] and "protocol" in j["unfinished"]'

certify=(certify "${check[@]:1}" --scope "${ours[1]}" --jobs 1 --out whole --json r.json)
expect 0 '' "${certify[@]}"
FAULT=garbles-on-7 expect 1 'no certificate was written' "${certify[@]}"
holds r.json 'j["targets"][0]["counts"]["fail"] > 0 and "protocol" in j["unfinished"]'
rm -r whole/unfinished
FAULT=hangs expect 1 'gave up on' "${certify[@]}" --timeout 1
expect 0 VERIFIED verify whole

# A target that hangs on everything is given up on, and a log shows that something is going on.
FAULT=hangs expect 1 'gave up on' "${check[@]}" --target avx2 "${ours[@]}" --timeout 1 --jobs 1 --json r.json
grep -qE '^[0-9]+ s, [0-9]+ of [0-9]+ cases' log || fail 'no line of progress'
holds r.json '8 <= j["targets"][0]["counts"]["timeout"] < 30 and j["targets"][1]["evidence"] > 100'
# With the default --timeout, either of these would wait for a minute.
FAULT=hangs expect 2 'had given no answer' fuzz "${check[@]:1}" "${ours[@]}" --time 1 --out hung
FAULT=hangs expect 1 'gave up on' fuzz "${check[@]:1}" "${ours[@]}" --cases 5000 --timeout 0.3 --out hung

# An export appears whole, or not at all.
mkdir exports
exporting() { compgen -G 'exports/.*.part/0*' >/dev/null; }
"$lockstep" export --suite gate --out exports/all >log 2>&1 &
eventually exporting || fail 'the export never began'
stop TERM
same 'an interrupted export' "$code $(ls -A exports)" '2 '
"$lockstep" export --suite gate --filter 'add int32' --out exports/one >slow.log 2>&1 &
eventually exporting || fail 'the export never began'
kill -STOP $!
expect 0 'Wrote 2 cases' export "$one_case" 'add int8 a=1' --out exports/one
stop CONT
same 'the slower of two exports' "$code $(ls -A exports)" '2 one'
holds exports/one/index.json 'len(j["cases"]) == 2'
