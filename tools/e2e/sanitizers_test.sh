#!/bin/bash
# A port that was built with a sanitizer starts, its findings fail cases, and gdb can run those.
source tools/e2e/harness.sh

# Usage: build COMPILER FLAG...
build() { "$1" -O1 -g -shared -fPIC -I "$root/models" "$here/faulty_port.c" -o port.so -lm "${@:2}"; }
some=(check --target port:port.so --filter 'add int32 !broadcast act=none elements<30' --no-follow)

# Usage: finds TEXT  On $FAULT, which needs 17 elements.
finds() {
  expect 1 "$1" "${some[@]}"
  grep -q 'shrunk: add int32 a=17 b=17 seed=0' log || fail "it was not shrunk"
  grep -q ' in [a-z]* at faulty_port.c:[0-9]' log || fail "it shows no stack"
  ! grep -q '0x[0-9a-f]\{8\}' log || fail "it shows an address, which a replay would not"
}

for compiler in gcc clang-19; do
  build "$compiler" -fsanitize=undefined
  expect 0 'none failed' "${some[@]}"
  FAULT=overflows finds 'signed integer overflow'
  build "$compiler" -fsanitize=address,undefined -fsanitize-coverage=trace-pc,trace-cmp
  expect 0 'none failed' "${some[@]}"
  FAULT=overflows finds 'signed integer overflow'
  build "$compiler" -fsanitize=address
  FAULT=reads-past-its-stack finds 'stack-buffer-overflow'
  FAULT=reads-past expect_statuses 1 crash 'past the end of a' port:port.so
  grep -q ' in invoke at faulty_port.c' log || fail "a guard page shows no stack"
done

build gcc -fsanitize=address
FAULT=reads-past-its-stack LD_PRELOAD=$(gcc -print-file-name=libasan.so) "$lockstep" "${some[@]}" >log 2>&1 || true
grep -q 'stack-buffer-overflow' log || fail "ASan's own advice does not work"

printf '%s\n' 'break misbehave' run 'print count' delete continue backtrace >commands
FAULT=reads-past-its-stack expect 1 ' = 17' explain --gdb --target port:port.so --case 'add int32 a=17' <commands
grep -q '^#[0-9].* misbehave ' log || fail "gdb does not stop at the finding"
expect 2 'runs natively' explain --gdb --target "exec:$root/tools/share/workers/reference" --case "$one_case"
