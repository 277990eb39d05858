#!/bin/bash
# Each good and bad Python adapter gets the right status, message and exit code.
source tools/e2e/harness.sh

export LOCKSTEP_PYTHON=/usr/bin/python3 # the one that set-up gives NumPy
adapter=python:$here/faulty_adapter.py

FAULT=none expect_statuses 0 pass "test <b>chip</b>" "$adapter"
FAULT=none expect_statuses 0 pass "" "$adapter" --case "add int32 a=?x300 b=300 calls=run,resize,again"
FAULT=prints expect_statuses 0 pass "" "$adapter"
FAULT=hides-inputs expect_statuses 0 pass "read a" "$adapter"
FAULT=infers expect_statuses 0 pass "" "$adapter"
FAULT=infers-wrongly expect_statuses 1 fail "[?]" "$adapter"
FAULT=labels expect_statuses 0 pass "code paths: short loop (1)" "$adapter"
FAULT=wrong expect_statuses 1 fail "" "$adapter"
FAULT=wrong-shape expect_statuses 1 fail "[6]" "$adapter"
FAULT=wrong-type expect_statuses 1 fail "values of type float64" "$adapter"
FAULT=changes-input expect_statuses 1 fail "changed its input" "$adapter"
FAULT=changes-model expect_statuses 1 fail "changed a constant" "$adapter"
FAULT=places expect_statuses 0 pass "guard memory by unmapped pages" "$adapter"
FAULT=places-short expect_statuses 1 fail "left unwritten at element 6" "$adapter"
FAULT=places-long expect_statuses 1 fail "wrote past the end of tensor 2" "$adapter"
FAULT=raises expect_statuses 1 fail "ValueError: no luck (faulty_adapter.py:" "$adapter"
FAULT=aborts expect_statuses 1 crash "SIGABRT" "$adapter"
FAULT=exits expect_statuses 1 crash "exited with status 3" "$adapter"
FAULT=hangs expect_statuses 1 timeout "" "$adapter" --case "$one_case" --timeout 0.5
FAULT=declines expect_statuses 2 unsupported "" "$adapter"
FAULT=declines-in-scope expect_statuses 1 fail "not today" "$adapter"
FAULT=has-scope expect_statuses 0 "pass unsupported" "" "$adapter" --case "$one_case" --case "$one_case in_place=a"

# An adapter that may be forked is imported once, however often it crashes.
export FORKS=imports
FAULT=aborts expect_statuses 1 "crash crash" "the worker was killed by SIGABRT" "$adapter" --case "$one_case"{,\ seed=1}
same "imports" "$(<imports)" x
FAULT=exits expect_statuses 1 crash "exited with status 3" "$adapter"
FAULT=hangs expect_statuses 1 timeout "" "$adapter" --case "$one_case" --timeout 0.5
# After a case that is known to do damage, the next gets a fresh process all the same.
FAULT=wears-out expect_statuses 1 "pass fail" "" "$adapter" --case "$one_case"{,\ seed=1}
printf 'format = 1\n[[waiver]]\nreason = "r"\ncases = "add"\nfailure = "memory"\n' >damage.toml
FAULT=wears-out expect_statuses 0 "pass pass" "" "$adapter" --case "$one_case"{,\ seed=1} --waivers damage.toml
unset FORKS

FAULT=import-fails expect_statuses 2 "" "ImportError: no such runtime" "$adapter"
LOCKSTEP_PYTHON=no-such-python expect_statuses 2 "" "cannot run no-such-python" "$adapter"
expect_statuses 2 "" "No such file" python:missing.py
echo 'x = 1' >empty.py
expect_statuses 2 "" "does not define load(model)" python:empty.py
echo 'def load(' >broken.py
expect_statuses 2 "" "SyntaxError" python:broken.py

# As an editor on Windows saves it, under a name with a space, and importing its neighbour.
cp "$here/faulty_adapter.py" neighbour.py
printf '\357\273\277from neighbour import load\r\n' >"my adapter.py"
FAULT=none expect_statuses 0 pass "" "python:my adapter.py"

# A runtime that cannot be installed says why, and leaves nothing that looks installed.
mkdir home
HOME=$PWD/home PIP_NO_INDEX=1 PIP_FIND_LINKS=$PWD/home expect_statuses 2 "" "No matching distribution" litert
! compgen -G 'home/.cache/lockstep/python/*/' || fail "a failed installation was left behind"
