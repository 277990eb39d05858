#!/bin/bash
# Each good and bad Python adapter gets the right status, message and exit code.
set -uo pipefail
# shellcheck source=tools/target_tests/expect.sh
source tools/target_tests/expect.sh

export LOCKSTEP_PYTHON=/usr/bin/python3 # the one that set-up gives NumPy
adapter=python:$HERE/faulty_adapter.py
cd "$TEST_TMPDIR" || exit

FAULT=none expect 0 pass "test <b>chip</b>" "$adapter"
FAULT=none expect 0 pass "" "$adapter" --case "add int32 a=?x300 b=300 calls=run,resize,again"
FAULT=prints expect 0 pass "" "$adapter"
FAULT=hides-inputs expect 0 pass "read a" "$adapter"
FAULT=infers expect 0 pass "" "$adapter"
FAULT=infers-wrongly expect 1 fail "[?]" "$adapter"
FAULT=wrong expect 1 fail "" "$adapter"
FAULT=wrong-shape expect 1 fail "[6]" "$adapter"
FAULT=wrong-type expect 1 fail "values of type float64" "$adapter"
FAULT=changes-input expect 1 fail "changed its input" "$adapter"
FAULT=raises expect 1 fail "ValueError: no luck (faulty_adapter.py:" "$adapter"
FAULT=aborts expect 1 crash "SIGABRT" "$adapter"
FAULT=exits expect 1 crash "exited with status 3" "$adapter"
FAULT=hangs expect 1 timeout "" "$adapter" --case "$CASE" --timeout 0.5
FAULT=declines expect 2 unsupported "" "$adapter"
FAULT=declines-in-scope expect 1 fail "not today" "$adapter"
FAULT=has-scope expect 0 "pass unsupported" "" "$adapter" --case "$CASE" --case "$CASE in_place=a"

FAULT=import-fails expect 2 "" "ImportError: no such runtime" "$adapter"
LOCKSTEP_PYTHON=no-such-python expect 2 "" "cannot run no-such-python" "$adapter"
expect 2 "" "No such file" python:missing.py
echo 'x = 1' >empty.py
expect 2 "" "does not define load(model)" python:empty.py
echo 'def load(' >broken.py
expect 2 "" "SyntaxError" python:broken.py

# As an editor on Windows saves it, under a name with a space, and importing its neighbour.
cp "$HERE/faulty_adapter.py" neighbour.py
printf '\357\273\277from neighbour import load\r\n' >"my adapter.py"
FAULT=none expect 0 pass "" "python:my adapter.py"

# A runtime that cannot be installed says why, and leaves nothing that looks installed.
mkdir home
HOME=$PWD/home PIP_NO_INDEX=1 PIP_FIND_LINKS=$PWD/home expect 2 "" "No matching distribution" litert
! compgen -G 'home/.cache/lockstep/python/*/' || fail "a failed installation was left behind"
finish
