#!/bin/bash
# Each instruction set has tile sizes of its own. This fails unless the gate suite passes on an ARM
# target and calls every function of its kernels. qemu logs the name of each one that it translates.
# Usage: functions_test.sh TARGET
set -euo pipefail

llvm=/usr/lib/llvm-19/bin

# Demangled, a constructor's two symbols have one name.
kernel_functions() {
  grep -ho '_Z[A-Z]*8lockstep9optimized[^ ]*' "$@" | "$llvm/llvm-cxxfilt" | sort -u
}

QEMU_LOG=in_asm QEMU_LOG_FILENAME=$TEST_TMPDIR/%d.log tools/lockstep check --target "$1"
defined=$("$llvm/llvm-nm" "tools/share/workers/$1" | grep -E '^\S+ [tTW] ' | kernel_functions)
called=$(kernel_functions "$TEST_TMPDIR"/*.log)
missed=$(comm -23 <(echo "$defined") <(echo "$called"))
echo "$(wc -l <<<"$defined") functions"
[[ -n $missed ]] || exit 0
printf 'No case calls these:\n%s\n' "$missed"
exit 1
