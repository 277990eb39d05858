#!/bin/bash
# Trouble outside the kernel ends a run with 2 and fails no case. A kernel's own still gives 1.
source tools/e2e/harness.sh
fetch_tflite_library x86_64
export LOCKSTEP_PYTHON=/usr/bin/python3 OPENBLAS_NUM_THREADS=1
readonly ours=$root/tools/share large='add int32 a=1000000'
readonly port=port:$here/faulty_port.so adapter=python:$here/faulty_adapter.py
readonly port_worker="$ours/workers/library_worker $here/faulty_port.so"
readonly python_worker="$LOCKSTEP_PYTHON -B $ours/adapters/worker.py $here/faulty_adapter.py"

# Usage: is_trouble TEXT TARGET [ARGUMENT...]
is_trouble() { expect_statuses 2 unsupported "$@"; }

export FAULT=is-killed
is_trouble 'outside its kernels: the worker was killed by SIGKILL' "$port"
is_trouble SIGKILL "exec:$port_worker; exit"
is_trouble SIGKILL "$adapter"
FORKS=imports is_trouble SIGKILL "$adapter"
build_simulator "$here/faulty_port.c"
is_trouble 'the simulator was killed by SIGKILL' 'exec:exec ./simulator'
expect 2 SIGKILL certify --target "$port" --scope 'add int32 !broadcast act=none' --out certificate
expect 2 SIGKILL fuzz --target "$port" --filter 'add int32 !broadcast act=none !invalid' --cases 5

FAULT=wants-a-gib is_trouble 'out of memory' "exec:ulimit -v 500000; $port_worker"
# There is room for the stack of one thread, which the worker needs at its start, and not of two.
export FAULT=none
stacks="exec:ulimit -s 400000; ulimit -v 700000; $port_worker"
expect_statuses 0 pass '' "$stacks"
is_trouble 'cannot start a thread' "$stacks" --case "$one_case" --reentrant
FAULT=lacks-a-module is_trouble "No module named 'no_such_module'" "$adapter"

# Usage: starve WORKER  As its limit rises, memory runs out in one place after another.
starve() {
  local kib code=2 starved=0
  for ((kib = 20000; code != 0; kib += starved ? 3000 : 10000)); do
    code=0
    "$lockstep" check --target "exec:ulimit -v $kib; $1" --case "$large" --timeout 10 >log 2>&1 || code=$?
    ((code != 1 && kib < 1000000)) || fail "with $kib KiB, $1 exits with $code"
    ! grep -qF 'outside its kernels' log || starved=1
  done
  ((starved)) || fail "$1 never ran out of memory"
}
starve "$port_worker"
starve "$ours/workers/tflite_worker x86_64.so"
starve "$python_worker"
FORKS=imports starve "$python_worker"

# With room for the case, a limit excuses nothing.
limited='exec:ulimit -v 1000000;'
FAULT=fails expect_statuses 1 fail LOCKSTEP_ERROR "$limited $port_worker" --case "$large"
FAULT=aborts expect_statuses 1 crash SIGABRT "$limited $port_worker" --case "$large"
FAULT=wants-too-much expect_statuses 1 fail MemoryError "$limited $python_worker" --case "$large"
FORKS=imports FAULT=aborts expect_statuses 1 crash SIGABRT "$limited $python_worker" --case "$large"

# A wheel that is built for another NumPy imports well, and fails as soon as it loads a model.
use_litert_python
mkdir broken
cat >broken/sitecustomize.py <<'PYTHON'
from ai_edge_litert import interpreter
def load(**options):
    raise SystemError("a result with an exception set") from ImportError("multiarray failed to import")
interpreter.Interpreter = load
PYTHON
PYTHONPATH=broken expect_statuses 2 '' 'cannot run any model with ai_edge_litert' "litert:$python"
grep -q 'and NumPy .*: multiarray failed to import' log || fail "it does not give the cause"
