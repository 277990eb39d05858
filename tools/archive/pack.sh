#!/bin/bash
# Usage: pack.sh ARCHIVE FILE...  Sorts the files into a folder lockstep/, and packs that.
set -euo pipefail

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/lockstep

place_of() {
  case $1 in
    */tools/share/*) echo "share/${1#*/tools/share/}" ;;
    *tools/bazel/*) echo "tools/bazel/${1##*/}" ;;
    */bazel.BUILD) echo tools/bazel/BUILD ;;
    *) echo "${1##*/}" ;;
  esac
}

for file in "${@:2}"; do
  mode=644
  [[ ! -x $file ]] || mode=755
  install -D -m "$mode" "$file" "$root/$(place_of "$file")"
done

cp -R "$root/share/samples" "$root/"
version=$(cut -sd'"' -f2 "$root/version.h")
rm "$root/version.h"

# With these, the folder is a Bazel module and a WORKSPACE repository too.
cat >"$root/MODULE.bazel" <<EOF
module(name = "lockstep", version = "$version")

bazel_dep(name = "rules_cc", version = "0.0.9")
EOF
echo 'workspace(name = "lockstep")' >"$root/WORKSPACE"
cat >"$root/BUILD" <<'EOF'
package(default_visibility = ["//visibility:public"])

exports_files(["lockstep", "share/include/lockstep_port.h"])

filegroup(name = "support", srcs = glob(["share/**"]))
EOF

# What is linked in. Debian's notices refer to the texts.
for package in libcli11-dev libeigen3-dev libflatbuffers-dev libfmt-dev libjemalloc-dev \
  libminizip-dev libpugixml-dev libssl-dev libstdc++6 libtomlplusplus-dev libzstd-dev \
  nlohmann-json3-dev zlib1g-dev; do
  install -D -m 644 "/usr/share/doc/$package/copyright" "$root/licenses/${package%-dev}.txt"
done
install -m 644 /usr/share/common-licenses/{Apache-2.0,BSD,GPL-2,GPL-3,LGPL-2.1,MPL-2.0} "$root/licenses/"

tar --create --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner -C "$stage" lockstep |
  gzip --no-name >"$1"
