# shellcheck shell=bash
# Shared by the tests that run the command line as a user does.
set -euo pipefail
lockstep=$PWD/tools/lockstep
cd "$TEST_TMPDIR"

fail() {
  cat log >&2
  echo "FAILED: $*" >&2
  exit 1
}

# Usage: expect EXIT_CODE TEXT ARGUMENT...
expect() {
  local code=0
  "$lockstep" "${@:3}" >log 2>&1 || code=$?
  [[ $code == "$1" ]] || fail "lockstep ${*:3} exited with $code, not $1"
  grep -qF -- "$2" log || fail "lockstep ${*:3} did not say: $2"
}

# Usage: holds FILE CONDITION, a Python expression in which `j` is the file's JSON
holds() {
  /usr/bin/python3 -c 'import json, sys; j = json.load(open(sys.argv[1])); sys.exit(not eval(sys.argv[2]))' \
    "$1" "$2" || fail "in $1, this does not hold: $2"
}
