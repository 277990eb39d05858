#!/bin/bash
# Plain kernels in an accelerator's arithmetic certify under its profile, which still catches bugs.
# Usage: hardware_test.sh PROFILE FAULT...
source tools/e2e/harness.sh

expect 0 "74 of 74 modes in scope are certified (74 complete" certify --target "fault:none+$1" --out certificate
holds certificate/certificate.json 'all(3 * m["passed"] >= 2 * m["in_scope"] for m in j["modes"].values())'
expect 0 "caught $(($# - 1)) of $(($# - 1))" selftest --profile "$@"
