# shellcheck shell=bash
# Shared by the tests that drive targets through the command line.

# shellcheck disable=SC2034  # the tests use it
readonly LOCKSTEP=$PWD/tools/lockstep HERE=$PWD/tools/target_tests
readonly CASE="add int32 a=7 b=7"
readonly OUTPUT=$TEST_TMPDIR/output REPORT=$TEST_TMPDIR/report.json
failures=0

fail() {
  echo "FAILED: $*"
  failures=$((failures + 1))
}

# Usage: expect EXIT_CODE STATUSES TEXT TARGET [ARGUMENT...]
# Runs `check`, by default on $CASE. STATUSES are those of the JSON report, in order.
expect() {
  local code=0 statuses="" arguments=("${@:5}")
  [[ ${#arguments[@]} -gt 0 ]] || arguments=(--case "$CASE")
  rm -f "$REPORT"
  "$LOCKSTEP" check --target "$4" --json "$REPORT" --jobs 1 "${arguments[@]}" >"$OUTPUT" 2>&1 || code=$?
  [[ ! -e $REPORT ]] || statuses=$(/usr/bin/python3 -IS -c '
import json, sys
print(*(result["status"] for result in json.load(sys.stdin)["results"]))' <"$REPORT")
  if [[ $code != "$1" || $statuses != "$2" ]] || grep -q $'\033' "$OUTPUT" ||
    ! grep -qsF -- "$3" "$OUTPUT" "$REPORT"; then
    fail "${FAULT-} $4: expected exit $1, '$2' and '$3'; got exit $code, '$statuses' and:"
    cat "$OUTPUT"
  fi
}

# Usage: eventually COMMAND...  Gives it 30 seconds to succeed.
eventually() {
  for _ in {1..600}; do
    ! "$@" || return 0
    sleep 0.05
  done
  return 1
}

is_gone() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }

# Usage: expect_no_survivor SIGNAL TARGET PID_FILE
# The target hangs after it has written its process's number to the file.
expect_no_survivor() {
  rm -f "$3"
  env --default-signal=INT "$LOCKSTEP" check --target "$2" --case "$CASE" >"$OUTPUT" 2>&1 &
  local host=$! worker
  eventually test -s "$3" || fail "$2 never hung: $(cat "$OUTPUT")"
  kill "-$1" "$host"
  wait "$host" 2>/dev/null && fail "the host exited with 0 after SIG$1"
  read -r worker <"$3" || return 0
  eventually is_gone "$worker" || {
    fail "$2 outlived its host's SIG$1"
    kill -KILL "$worker"
  }
}

finish() { exit $((failures > 0)); }
