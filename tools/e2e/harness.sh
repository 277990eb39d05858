# shellcheck shell=bash disable=SC2034  # the tests use the variables
# For tests that run the command line as a user does. Each starts in an empty folder, and ends at
# its first failure. The file `log` holds what the last command printed.
set -euo pipefail
readonly root=$PWD
readonly lockstep=$root/tools/lockstep here=$root/tools/e2e samples=$root/models/samples
readonly one_case='add int32 a=7 b=7'
cd "$TEST_TMPDIR"

fail() {
  [[ ! -e log ]] || cat log >&2
  echo "FAILED: ${FAULT:+FAULT=$FAULT }$*" >&2
  exit 1
}

# Usage: expect EXIT_CODE TEXT ARGUMENT...  The text has to be in what it prints.
expect() {
  local code=0
  "$lockstep" "${@:3}" >log 2>&1 || code=$?
  [[ $code == "$1" ]] || fail "lockstep ${*:3} exited with $code, not $1"
  grep -qF -- "$2" log || fail "lockstep ${*:3} did not say: $2"
  ! grep -q $'\e' log || fail "lockstep ${*:3} printed an escape"
}

# Usage: query FILE EXPRESSION  Prints a Python expression, in which `j` is the file's JSON.
query() { /usr/bin/python3 -IS -c "import json, sys; j = json.load(sys.stdin); print($2)" <"$1"; }

# Usage: holds FILE CONDITION
holds() { [[ $(query "$1" "$2") == True ]] || fail "in $1, this does not hold: $2"; }

# Usage: same WHAT FOUND WANTED
same() { [[ $2 == "$3" ]] || fail "$1: '${2:0:2000}' is not '$3'"; }

# Usage: results KEY  Prints it for each result in report.json, if there is one.
results() { [[ ! -e report.json ]] || query report.json "*(r.get('$1') for r in j['results'])"; }

# Usage: expect_statuses EXIT_CODE STATUSES TEXT TARGET [ARGUMENT...]
# Runs `check`, by default on $one_case. The text may also be in the report.
expect_statuses() {
  [[ $# -gt 4 ]] || set -- "$@" --case "$one_case"
  rm -f report.json
  expect "$1" '' check --target "$4" --json report.json --jobs 1 "${@:5}"
  same "the statuses on $4" "$(results status)" "$2"
  grep -qsF -- "$3" log report.json || fail "$4 did not say: $3"
}

# Usage: same_campaign LEFT RIGHT  Compares LEFT.json and the findings in LEFT/ with RIGHT's.
same_campaign() {
  diff <(grep -v '^ "out"' "$1.json") <(grep -v '^ "out"' "$2.json") || fail "$1.json is not $2.json"
  diff -r -x '.*' -x 'campaign-*' -x slurm -x report.json -x summary.txt "$1" "$2" ||
    fail "the findings in $1 are not those in $2"
}

# Sets $python to the interpreter that has the pinned LiteRT.
use_litert_python() {
  local pins
  pins=$(sha256sum <"$root/tools/share/adapters/litert.txt")
  python=$HOME/.cache/lockstep/python/litert-${pins:0:12}/bin/python
  "$lockstep" targets litert >/dev/null # installs it
}

# Usage: fetch_tflite_library x86_64|aarch64  Links PROCESSOR.so to Google's build of the C API.
fetch_tflite_library() {
  local version=0.18.1
  local folder=$HOME/.cache/lockstep/litert-lm-api-$version-$1
  if [[ ! -d $folder ]]; then
    use_litert_python
    "$python" -m pip install --quiet --no-deps --only-binary :all: --platform "manylinux_2_27_$1" \
      --target "$folder.$$" "litert-lm-api==$version" >log 2>&1 || fail "cannot fetch litert-lm-api"
    mv -T "$folder.$$" "$folder" 2>/dev/null || rm -r "$folder.$$" # another test was faster
  fi
  ln -s "$folder/litert_lm/liblitert-lm.so" "$1.so"
}

has_finding() { compgen -G "$1/*/manifest.json" >/dev/null; }

# Usage: eventually COMMAND...  Gives it 30 seconds to succeed.
eventually() {
  for _ in {1..600}; do
    ! "$@" || return 0
    sleep 0.05
  done
  return 1
}

# Usage: stop SIGNAL  Ends the last background command, and leaves its exit code in $code.
stop() {
  code=0
  kill "-$1" $! 2>/dev/null || true
  wait $! 2>/dev/null || code=$?
}

is_gone() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }

# Usage: expect_no_survivor SIGNAL TARGET PID_FILE
# The target hangs after it has written its process's number to the file.
expect_no_survivor() {
  rm -f "$3"
  env --default-signal=INT "$lockstep" check --target "$2" --case "$one_case" >log 2>&1 &
  eventually test -s "$3" || fail "$2 never hung"
  stop "$1"
  [[ $code != 0 ]] || fail "the host exited with 0 after SIG$1"
  eventually is_gone "$(<"$3")" || { kill -KILL "$(<"$3")" && fail "$2 outlived its host's SIG$1"; }
}

# Usage: build_simulator PORT.c  Makes ./simulator from the files that a vendor gets.
build_simulator() {
  local share=$root/tools/share
  cc -std=c99 -pedantic -Wall -Werror -O2 -I "$share/include" -I "$share/firmware/runner" \
    "$share"/firmware/runner/*.c "$here/simulator.c" "$1" -o simulator -lm
}
