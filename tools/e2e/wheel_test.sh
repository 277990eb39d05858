#!/bin/bash
# Installs the wheel, on a PATH without an emulator. tools/package/test_release.sh goes further.
source tools/e2e/harness.sh

wheel=$(/usr/bin/python3 -B "$root/tools/package/wheel_file.py" "$root/tools/archive/lockstep.tar.gz" .)
/usr/bin/python3 -m venv "an environment"
"an environment/bin/pip" install --no-index "$wheel" >log 2>&1 || fail "pip refuses $wheel"
ls "an environment"/lib/*/site-packages/lockstep_kernels-*.dist-info/licenses/{LICENSE,libzstd.txt,MPL-2.0}
"an environment/bin/pip" show lockstep-kernels >log

# Usage: installed EXIT_CODE TEXT ARGUMENT...
installed() {
  local code=0
  env -i PATH="$PWD/an environment/bin" lockstep "${@:3}" >log 2>&1 || code=$?
  [[ $code == "$1" ]] || fail "lockstep ${*:3} exited with $code, not $1"
  grep -qF -- "$2" log || fail "lockstep ${*:3} did not say: $2"
}

installed 0 /share --share
share=$(<log)
ls "$share"/{firmware/runner/lockstep_runner.h,profiles/float16.toml,cmake/LockstepConfig.cmake}
installed 0 /include --cflags
xargs clang-19 -O2 -shared -fPIC "$share/samples/port.c" -o port.so -lm <log
installed 0 'OK: ' check "$share/samples/rnn_float.tflite" --target port:port.so
installed 1 ' lockstep check --target' check --target fault:relu6-as-relu --filter 'rnn float' --fail-fast
"an environment/bin/python" -m lockstep --version | grep '^lockstep [0-9]'

# What cannot run is left out and named, in every report and after a merge.
for shard in 1 2; do
  installed 0 'NOT CHECKED: neon, neon-dot, since qemu-aarch64 is missing. Install the package qemu-user' \
    check "$share/samples/lstm_int8.tflite" --shard $shard/2 --json $shard.json
done
holds 1.json '[target["name"] for target in j["targets"]] == ["avx2"] and len(j["left_out"]) == 2'
expect 0 'NOT CHECKED: armv7, since qemu-arm is missing' merge 1.json 2.json --junit r.xml --html r.html --markdown r.md
for report in r.xml r.html r.md; do grep -q 'since qemu.*arm is missing' $report || fail "$report does not say it"; done
installed 0 'NOT CHECKED: neon, neon-dot' fuzz --cases 50
installed 0 'needs qemu-aarch64' targets
installed 2 'target neon will not start: qemu-aarch64 is missing' check --target avx2 neon --case "$one_case"

# A port for another processor needs its compiler and qemu, and nothing of a clone.
installed 0 /include --cflags
xargs aarch64-linux-gnu-gcc -O2 -march=armv8.2-a+sve -DLONG_IS_WRONG -shared -fPIC "$here/scalable_port.c" -o sve.so <log
installed 2 'qemu-aarch64 is missing' check --target port:sve.so
ln -s "$(command -v qemu-aarch64)" "an environment/bin/"
installed 1 'with vectors of 2048 bits' check --target port:sve.so --fail-fast

# With no index, pip fails as it does for a version of Python that a runtime was not built for.
HOME=$PWD PIP_NO_INDEX=1 PIP_CONFIG_FILE=/dev/null LOCKSTEP_PYTHON=/usr/bin/python3 \
  expect 2 'no wheel of onert==0.2.0.dev250922 for Python 3.' targets onert
