#!/bin/bash
# Usage: clang_tidy.sh STAMP SOURCE FLAG...  Quiet unless it finds something.
set -euo pipefail
# Version 22 passes over system headers, which saves a third of the time.
if ! report=$(/usr/lib/llvm-22/bin/clang-tidy --quiet --config-file=.clang-tidy "$2" -- "${@:3}" 2>&1); then
  echo "$report" >&2
  exit 1
fi
: >"$1"
