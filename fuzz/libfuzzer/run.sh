#!/bin/bash
# Usage: run.sh FUZZER NAME [FLAG...]  Starts from the seeds alone; a later flag overrides an earlier.
set -euo pipefail
corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT
kept=${BUILD_WORKING_DIRECTORY:-$TEST_UNDECLARED_OUTPUTS_DIR}
"$1" "--$2" "$corpus" -seed=1 -timeout=60 -malloc_limit_mb=512 -verbosity=0 -print_final_stats=1 \
  -print_funcs=0 -artifact_prefix="$kept/" "${@:3}"
