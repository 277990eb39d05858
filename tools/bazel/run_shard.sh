#!/bin/bash
# Usage: run_shard.sh LOCKSTEP ARGUMENT...  Runs the shard of `check` that Bazel asks for.
set -euo pipefail

[[ -z ${TEST_SHARD_STATUS_FILE-} ]] || touch "$TEST_SHARD_STATUS_FILE"
# Bazel counts on one core for each test.
options=(--shard "$((${TEST_SHARD_INDEX-0} + 1))/${TEST_TOTAL_SHARDS-1}" --jobs 1)
[[ -z ${TESTBRIDGE_TEST_ONLY-} ]] || options+=(--filter "$TESTBRIDGE_TEST_ONLY")
[[ -z ${XML_OUTPUT_FILE-} ]] || options+=(--junit "$XML_OUTPUT_FILE")
exec "$1" check "${@:2}" "${options[@]}"
