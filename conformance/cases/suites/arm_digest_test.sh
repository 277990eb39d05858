#!/bin/bash
# Usage: arm_digest_test.sh SUITE STRIDE...  A suite expands to the same bytes on ARM as here.
set -euo pipefail

folder=conformance/cases/suites program=conformance/cases/suites/print_cases
while [[ $# -gt 0 ]]; do
  recipes=$(zstd -dc <"$folder/published/$1.zst" | sed -n "/^\(drop\|graphs\):/d; s/^.*://; 1~$2p")
  host=$("$program" <<<"$recipes" | sha256sum)
  [[ $host != "$(sha256sum </dev/null)" ]]
  for emulated in "qemu-aarch64 ${program}_aarch64" "qemu-arm ${program}_armv7"; do
    digest=$($emulated <<<"$recipes" | sha256sum)
    echo "$1, $emulated: $digest, and here: $host"
    [[ $digest == "$host" ]]
  done
  shift 2
done
