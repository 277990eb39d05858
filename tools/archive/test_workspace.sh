#!/bin/bash
# Tests examples/workspace against the archive, outside this checkout. It runs Bazel, so it cannot
# be a Bazel test itself. $BAZEL builds the archive, and is tested if no other is named.
# Usage: test_workspace.sh [BAZEL...]
set -euo pipefail

root=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../..
own=${BAZEL:-bazel}
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT

(cd "$root" && "$own" build --noshow_progress //tools/archive)
cp -RL "$root/examples/workspace" "$work/workspace"
cd "$work/workspace"
tar --extract --file "$root/bazel-bin/tools/archive/lockstep.tar.gz"

# Beside the example, the same port with its last rounding cut short, which has to fail.
mkdir wrong
cp BUILD wrong/
sed 's/(half + high) >> shift/high >> shift/' port.c >wrong/port.c

# The overrides keep Bazel from downloading its own rules. There is no rules_shell among them.
readonly AS_WORKSPACE=(
  --noenable_bzlmod --override_repository=bazel_skylib=/usr/share/bazel/tools/skylib
  --override_repository=rules_cc=/usr/share/bazel/rules/cc
  --override_repository=rules_python="$root/tools/third_party/rules_python"
)

# Usage: prepare_modules NAME BAZEL  Sets `as_module` to the flags.
# Bazel itself depends on a dozen modules. Most are never read, so they can be empty.
prepare_modules() {
  local name modules=$work/for-$1 install=$work/$1/install
  "$2" --batch --output_base="$work/$1" version >/dev/null 2>&1
  cp -R "$root/tools/archive/stand_ins" "$modules"
  cp -R "$install/platforms" "$modules/"
  as_module=(--noenable_workspace --lockfile_mode=off --check_direct_dependencies=off --registry="file://$modules")
  while read -r name; do
    mkdir -p "$modules/$name"
    [[ -e $modules/$name/MODULE.bazel ]] || echo "module(name = \"$name\")" >"$modules/$name/MODULE.bazel"
    touch "$modules/$name/WORKSPACE"
    as_module+=(--override_module="$name=$modules/$name")
  done < <(grep -oP '^bazel_dep\(name = "\K[^"]+(?="(?!.*None))' "$install/embedded_tools/MODULE.bazel")
}

# Usage: expect_verdicts NAME BAZEL FLAG...  Batch mode leaves no server behind.
expect_verdicts() {
  "$2" --batch --output_base="$work/$1" test --test_output=errors --noshow_progress "${@:3}" \
    //:port_test //wrong:port_test >"$work/log" 2>&1 || true
  if ! grep -qE '^//:port_test +PASSED' "$work/log" || ! grep -qE '^//wrong:port_test +FAILED' "$work/log" ||
    ! grep -q '<failure' bazel-testlogs/wrong/port_test/shard_1_of_2/test.xml; then
    cat "$work/log"
    echo "$1: the example must pass, and its broken copy must fail" >&2
    exit 1
  fi
  echo "$1: the example passes, and its broken copy fails"
}

for bazel in "${@:-$own}"; do
  version=$("$bazel" --version | grep -oE '[0-9]+(\.[0-9]+)+')
  if [[ $version == 6.* ]]; then # it cannot do without a WORKSPACE
    expect_verdicts "workspace-$version" "$bazel" "${AS_WORKSPACE[@]}" \
      --override_repository=rules_java="$root/tools/archive/stand_ins/rules_java"
    continue
  fi
  [[ $version != 7.* ]] || expect_verdicts "workspace-$version" "$bazel" "${AS_WORKSPACE[@]}"
  prepare_modules "module-$version" "$bazel"
  [[ $version != 7.* ]] || cp -R /usr/share/bazel/rules/cc/cc "$work/for-module-$version/rules_cc/"
  expect_verdicts "module-$version" "$bazel" "${as_module[@]}"
done
