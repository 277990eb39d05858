#!/bin/bash
# Tests examples/workspace against the archive, outside this checkout. It runs Bazel, so it cannot
# be a Bazel test itself. $BAZEL names the Bazel to use.
set -euo pipefail

root=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../..
bazel=${BAZEL:-bazel}
work=$(mktemp -d)

# Batch mode leaves no server behind. The overrides keep Bazel from downloading its own rules.
bazel_test() {
  "$bazel" --batch --output_base="$work/output" test --test_output=errors --noshow_progress \
    --override_repository=bazel_skylib=/usr/share/bazel/tools/skylib \
    --override_repository=rules_cc=/usr/share/bazel/rules/cc \
    --override_repository=rules_python="$root/tools/third_party/rules_python" "$@"
}

trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
(cd "$root" && "$bazel" build --noshow_progress //tools/archive)
cp -RL "$root/examples/workspace" "$work/workspace"
cd "$work/workspace"
tar --extract --file "$root/bazel-bin/tools/archive/lockstep.tar.gz"

# Beside the example, the same port with its last rounding cut short, which has to fail.
mkdir wrong
cp BUILD wrong/
sed 's/(half + high) >> shift/high >> shift/' port.c >wrong/port.c

bazel_test //:port_test //wrong:port_test >"$work/log" 2>&1 || true
if ! grep -E '^//:port_test +PASSED' "$work/log" || ! grep -qE '^//wrong:port_test +FAILED' "$work/log" ||
  ! grep -q '<failure' bazel-testlogs/wrong/port_test/shard_1_of_2/test.xml; then
  cat "$work/log"
  echo "the example must pass, and its broken copy must fail" >&2
  exit 1
fi
