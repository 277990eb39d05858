#!/bin/bash
# Usage: pack.sh ARCHIVE FILE...  Sorts the files into a folder lockstep/, and packs that.
set -euo pipefail

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/lockstep

place_of() {
  case $1 in
    */tools/share/*) echo "share/${1#*/tools/share/}" ;;
    *models/samples/* | *examples/port/*) echo "samples/${1##*/}" ;;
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

# With these two, the folder is a Bazel repository too.
echo 'workspace(name = "lockstep")' >"$root/WORKSPACE"
cat >"$root/BUILD" <<'EOF'
package(default_visibility = ["//visibility:public"])

exports_files(["lockstep", "share/include/lockstep_port.h"])

filegroup(name = "support", srcs = glob(["lib/**", "share/**"]))
EOF

# Every system has the C and C++ runtimes. Other libraries come along, with their licences.
ldd "$root/lockstep" | awk '$2 == "=>" && $1 !~ /^lib(c|m|gcc_s|stdc\+\+)\.so/ { print $1, $3 }' |
  while read -r name path; do
    install -D -m 644 "$path" "$root/lib/$name"
    package=$(dpkg-query --search "*/x86_64-linux-gnu/$name" | cut -d: -f1)
    install -m 644 "/usr/share/doc/$package/copyright" "$root/lib/$name.copyright"
  done
install -m 644 /usr/share/doc/libjemalloc-dev/copyright "$root/lib/jemalloc.copyright" # linked in

tar --create --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner -C "$stage" lockstep |
  gzip --no-name >"$1"
