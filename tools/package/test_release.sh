#!/bin/bash
# Builds what a release publishes, and uses it on systems that have nothing else. It runs Bazel, so
# it cannot be a Bazel test. It needs user namespaces, and Linux 6.7 for a binfmt_misc of its own.
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../.."
# shellcheck source=tools/setup.sh
source tools/setup.sh

readonly checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  say "$*"
  exit 1
}

"$checkout/tools/package/build" dist
for architecture in amd64 arm64; do
  unpack_root $architecture "$CACHE/python-root-$architecture" dash python3-venv
done

say "auditwheel on each tag"
/usr/bin/python3 -m venv tools
quietly tools/bin/pip install auditwheel==6.4.2
for wheel in dist/*.whl; do
  tag=$(basename "${wheel##*-}" .whl)
  tools/bin/auditwheel show "$wheel" 2>&1 | tr '\n' ' ' | grep -F "is consistent with the following platform tag: \"$tag\"" >/dev/null ||
    fail "auditwheel does not give $wheel the tag $tag"
done

# Usage: bare COMMAND...  As a user without root, in a Debian that has only a shell and Python.
bare() {
  local folder mounts=()
  for folder in bin etc lib lib64 usr; do mounts+=(--ro-bind-try "$CACHE/python-root-amd64/$folder" "/$folder"); done
  bwrap --unshare-all --uid 1000 --gid 1000 "${mounts[@]}" --proc /proc --dev /dev --tmpfs /tmp --bind "$work" /home/user \
    --chdir /home/user --clearenv --setenv PATH /home/user/bare/bin:/usr/bin:/bin "$@"
}

say "the x86-64 wheel, on a bare system"
bare python3 -m venv bare
bare pip install --quiet --no-index dist/*x86_64.whl
bare lockstep check "$(bare lockstep --share)/samples/lstm_int8.tflite" | grep '^NOT CHECKED: neon'
bare lockstep check --target avx2 | tail -n 1

# Usage: on_arm COMMAND...  Each AArch64 program that it starts runs under qemu.
on_arm() {
  # shellcheck disable=SC2016  # for the inner shell
  QEMU_LD_PREFIX=$CACHE/python-root-arm64 unshare --map-root-user --mount bash -ec '
    mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
    printf %s ":arm64:M:18:\xb7\x00::$(command -v qemu-aarch64):" >/proc/sys/fs/binfmt_misc/register
    exec "$@"' on_arm "$@"
}

say "the AArch64 wheel, under qemu"
pip=("$CACHE"/python-root-arm64/usr/share/python-wheels/pip-*.whl)
on_arm "$CACHE/python-root-arm64/usr/bin/python3" "${pip[0]}/pip" install \
  --quiet --no-index --root-user-action=ignore --target arm dist/*aarch64.whl
arm=(on_arm env PYTHONPATH="$work/arm" arm/bin/lockstep)
"${arm[@]}" targets >listed
{ grep -qE 'neon +natively' listed && grep -qE 'avx2 +under qemu-x86_64' listed; } || fail "$(<listed)"
"${arm[@]}" check --target neon --shard 1/8 --json arm.json | tail -n 1
bare lockstep check --target avx2 --shard 1/8 --json x86.json >/dev/null
digests=$(grep -ho '"listed_digest": *"[^"]*"' arm.json x86.json | uniq -c)
[[ $digests =~ ^\ +2\  ]] || fail "the two hosts list other cases: $digests"
"${arm[@]}" check --target neon-dot avx2 armv7 eigen --shard 1/200 | tail -n 1
for fault in remainder-clobbers-register:'add int16' flush-mode-not-restored:'lstm float'; do
  code=0
  "${arm[@]}" check --target "fault:${fault%:*}" --filter "${fault#*:}" --fail-fast >log || code=$?
  [[ $code == 1 ]] || fail "$(<log)"
done
"${arm[@]}" bench --filter 'lstm/int8 mnist' --seconds 0.01 | grep neon-dot >/dev/null || fail "bench lacks neon-dot"
# shellcheck disable=SC2046  # as the manual has it
aarch64-linux-gnu-gcc -O2 -shared -fPIC $("${arm[@]}" --cflags) "$("${arm[@]}" --share)/samples/port.c" -o port.so -lm
"${arm[@]}" certify --target port:port.so --out certificate | tail -n 1
bare lockstep verify certificate | tail -n 1

say "pip install from a Git URL"
mkdir source
git -C "$checkout" ls-files -z --cached --others --exclude-standard | tar -C "$checkout" --null --ignore-failed-read -T - -c | tar -x -C source
git -C source init --quiet
git -C source add --all
git -C source -c user.name=test -c user.email=test@localhost commit --quiet --message test
/usr/bin/python3 -m venv from_git
quietly from_git/bin/pip install --no-cache-dir "git+file://$work/source"
rm -rf source
bare python3 -I -c 'import glob, sys; sys.path += glob.glob("from_git/lib/*/site-packages")
from lockstep.__main__ import main; main()' check --target avx2 | tail -n 1
