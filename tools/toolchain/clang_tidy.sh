#!/bin/bash
# Usage: clang_tidy.sh STAMP SOURCE FLAG...  Quiet unless it finds something.
set -euo pipefail
if ! report=$(/usr/lib/llvm-19/bin/clang-tidy --quiet --config-file=.clang-tidy "$2" -- "${@:3}" 2>&1); then
  echo "$report" >&2
  exit 1
fi
: >"$1"
