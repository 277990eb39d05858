#!/bin/bash
# Usage: certify_target_test.sh TARGET TEXT...  The target certifies, and verify shows each text.
source tools/e2e/harness.sh

expect 0 'OK: ' certify --target "$1" --out certificate
expect 0 'VERIFIED: ' verify certificate
for text in "${@:2}"; do
  grep -qF -- "$text" log || fail "verify does not show: $text"
done
