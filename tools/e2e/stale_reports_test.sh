#!/bin/bash
# A report on disk is never greener than the last run, and a baseline survives every ending.
source tools/e2e/harness.sh
port=(--target "port:$here/faulty_port.so")
cases=(--case 'add int32 a=3' "$one_case")
others=(--junit r.xml --markdown r.md --html r.html)
check=(check "${port[@]}" "${cases[@]}")

is_green() { grep -qsE '"exit_code": ?0|Lockstep passed|<testsuites .*failures="0" errors="0"|OK: [0-9]' "$@"; }

# Usage: after_green COMMAND...  Runs it with all reports, after a run that passed.
after_green() {
  expect 0 '' "${check[@]}" --json r.json "${others[@]}"
  for file in r.*; do is_green "$file" || fail "$file does not look green"; done
  [[ -z $(compgen -G '*.stale') ]] || fail 'a stale report was left behind'
  "$@" --json r.json "${others[@]}"
  ! is_green r.{json,xml,md,html} || fail "$* left a green report"
}

# Usage: killed SIGNAL ARGUMENT...  The target is still starting.
killed() {
  rm -f pid
  "$lockstep" "${@:2}" --target 'exec:echo $$ >pid; exec sleep 600' >log 2>&1 &
  eventually test -s pid || fail 'the target never started'
  stop "$1"
}

# Usage: without_stdout ARGUMENT...
without_stdout() {
  code=0
  "$lockstep" "$@" >/dev/full 2>log || code=$?
  same 'a full standard output' $code 2
}

endings=('expect 2 nonsense check --case nonsense' 'expect 2 --help check --no-such-flag' 'expect 2 negative check --jobs -1'
  'expect 2 start check --target exec:false --filter add' 'killed TERM check --filter add' 'killed KILL check --filter add'
  'expect 2 absent merge absent.json')
for ending in "${endings[@]}"; do
  # shellcheck disable=SC2086  # it has several words
  after_green $ending
  is_green r.json.stale || fail "$ending lost the earlier report"
done
after_green without_stdout "${check[@]}"
after_green expect 2 'ERROR: cannot create the folder' "${check[@]}" --out /dev/null/folder

expect 2 'ERROR: cannot write /dev/full' "${check[@]}" --json /dev/full "${others[@]}"
! is_green r.{xml,md,html} || fail 'one output could not be written, and the others say that all is well'
grep -q 'cannot write /dev/full' r.md || fail 'the reports do not say why'
expect 2 'ERROR: cannot write' certify --target avx2 --suite gate@1 --scope 'add int32 elements=7' \
  --out certificate --json r.json --html /dev/full
! is_green r.json || fail "certify's report is green"
fuzz=(fuzz --target avx2 --cases 2 --filter 'add int32 !empty !invalid' --json r.json)
expect 0 '' "${fuzz[@]:0:7}" --json findings/r.json # in the folder that it makes
expect 0 '' "${fuzz[@]}"
expect 2 '' "${fuzz[@]}" --seed x
[[ ! -e r.json ]] || fail "a refused campaign left its report"
without_stdout "${fuzz[@]}"
holds r.json 'j["exit_code"] == 2'

echo mine >r.md.stale
expect 0 '' "${check[@]}" --markdown r.md
expect 2 '' check --case nonsense --markdown r.md
same "the user's own file" "$(cat r.md*)" mine

# A baseline is replaced only by a green run that has all of its cases and targets.
expect 0 '' "${check[@]}" --target avx2 --json b.json
cp b.json before.json
keep=(--baseline b.json --json b.json)
for ending in "${endings[@]}"; do $ending "${keep[@]}"; done
expect 2 '' "${check[@]}" --basline b.json --json b.json
expect 2 'is the baseline' "${check[@]}" --baseline b.json --html b.json
expect 2 'ERROR: ' "${check[@]}" --target avx2 "${keep[@]}" --html /dev/full
without_stdout "${check[@]}" --target avx2 "${keep[@]}"
expect 0 'only a run that passes all its cases' "${check[@]}" "${keep[@]}"
expect 0 'only a run that passes all its cases' check "${port[@]}" avx2 --case "$one_case" "${keep[@]}"
expect 0 '' "${check[@]}" --target avx2 --baseline b.json --shard 1/2 --json 1.json
expect 2 '2/2' merge 1.json --json b.json
cmp before.json b.json || fail 'the baseline has changed'
expect 0 '' "${check[@]}" 'add int32 a=5' --target avx2 "${keep[@]}"
holds b.json 'len(j["results"]) == 6'
