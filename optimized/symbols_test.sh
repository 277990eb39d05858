#!/bin/bash
# Checks the symbols of one instruction set's compiled kernels.
# Usage: symbols_test.sh NAMESPACE FILE...
set -euo pipefail

namespace="lockstep::optimized::$1::"
mangled="8lockstep9optimized${#1}$1"
shift
archive=$(printf '%s\n' "$@" | grep -m1 '\.a$')
# Prints the symbols whose nm type is one of the given letters.
symbols() {
  /usr/lib/llvm-19/bin/llvm-nm --portability "$archive" | awk -v types="^[$1]\$" '$2 ~ types { print $1 }'
}
symbols T | grep "$mangled" >/dev/null

# The linker keeps one copy of an inline function. If it kept one that was compiled with these
# instructions, other code would run them without having checked the processor.
if symbols TW | grep -v -e "$mangled" -e '^__clang_call_terminate$'; then
  echo "The functions above are defined outside $namespace" >&2
  exit 1
fi

# With no other function in reach, a kernel can neither allocate nor call the reference.
allowed='mem(cpy|set)|exp|ilogb|ldexp|l?round|_GLOBAL_OFFSET_TABLE_'
if symbols U | grep -v "$mangled" | grep -Evx "$allowed"; then
  echo "The kernels call the functions above" >&2
  exit 1
fi
