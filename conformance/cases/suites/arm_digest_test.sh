#!/bin/bash
# Usage: arm_digest_test.sh SUITE STRIDE...  A suite expands to the same bytes on ARM as here.
set -euo pipefail

program=conformance/cases/suites/print_suite
while [[ $# -gt 0 ]]; do
  host=$("$program" "$1" "$2" | sha256sum)
  [[ $host != "$(sha256sum </dev/null)" ]]
  for emulated in "qemu-aarch64 ${program}_aarch64" "qemu-arm ${program}_armv7"; do
    digest=$($emulated "$1" "$2" | sha256sum)
    echo "$1, $emulated: $digest, and here: $host"
    [[ $digest == "$host" ]]
  done
  shift 2
done
