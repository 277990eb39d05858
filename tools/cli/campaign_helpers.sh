# shellcheck shell=bash
# Shared by the tests of fuzz and merge, which run in an empty folder.

# shellcheck source=tools/target_tests/expect.sh
source tools/target_tests/expect.sh
export SAMPLES=$PWD/models/samples
cd "$TEST_TMPDIR" || exit

# Usage: run EXIT_CODE TEXT ARGUMENT...  The text has to be in what it prints.
run() {
  local code=0
  "$LOCKSTEP" "${@:3}" >"$OUTPUT" 2>&1 || code=$?
  [[ $code == "$1" ]] && grep -qF -- "$2" "$OUTPUT" && return
  fail "lockstep ${*:3}: expected exit $1 and '$2'; got exit $code and:"
  cat "$OUTPUT"
}

# Usage: query FILE EXPRESSION  The file's JSON is `j`.
query() { /usr/bin/python3 -IS -c "import json, sys; j = json.load(sys.stdin); print($2)" <"$1"; }

# Usage: same WHAT LEFT RIGHT
same() { [[ -n $2 && $2 == "$3" ]] || fail "$1: '${2:0:2000}' is not '${3:0:2000}'"; }

# Usage: same_campaign LEFT.json RIGHT.json
same_campaign() { diff <(grep -v '^ "out"' "$1") <(grep -v '^ "out"' "$2") || fail "$1 is not $2"; }

# Usage: same_findings LEFT RIGHT  Compares the findings' folders, byte for byte.
same_findings() {
  diff -r -x '.*' -x 'campaign-*' -x slurm -x report.json -x summary.txt "$1" "$2" ||
    fail "the findings in $1 are not those in $2"
}
