#!/bin/bash
# port: with libraries for other processors, and with scalable vectors.
source tools/e2e/harness.sh

# Usage: build TRIPLE NAME SOURCE FLAG...
build() { "$1-gcc" -O2 -shared -fPIC -I "$root/models" "$3" -o "$2.so" -lm "${@:4}"; }
readonly arm64=aarch64-linux-gnu riscv=riscv64-linux-gnu scalable=$here/scalable_port.c

for triple in $arm64 arm-linux-gnueabihf $riscv; do
  build "$triple" plain "$root/examples/port/port.c"
  expect 0 '(emulated)' check --target port:plain.so --shard 1/40 --no-follow --json report.json
  holds report.json '"vector_bits" not in j["targets"][0]["identity"]'
  build "$triple" faulty "$here/faulty_port.c"
  FAULT=clobbers expect 1 'did not restore' check --target port:faulty.so --case "$one_case host=strict"
done
build $arm64 asan "$root/examples/port/port.c" -fsanitize=address
expect 2 'built with ASan' check --target port:asan.so --case "$one_case"
head -c 5000 plain.so >cut.so
expect 2 'cut.so is truncated' check --target port:cut.so --case "$one_case"
mkdir -p sysroot/lib && touch sysroot/lib/ld-linux-riscv64-lp64d.so.1
QEMU_LD_PREFIX=$PWD/sysroot expect 2 ld-linux-riscv64 check --target port:plain.so --case "$one_case"
expect 2 '--vector-bits is for' check --target avx2 --vector-bits 256 --case "$one_case"
expect 2 '--vector-bits: ' check --target port:plain.so --vector-bits 100 --case "$one_case"

# Usage: lengths TRIPLE LONGEST FLAG...
lengths() {
  build "$1" right "$scalable" "${@:3}"
  rm -rf certificate
  expect 0 '' certify --target port:right.so --out certificate
  expect 0 "vector_bits: 128 $2" verify certificate
  build "$1" long "$scalable" "${@:3}" -DLONG_IS_WRONG
  expect 1 "with vectors of $2 bits" check --target port:long.so --filter 'add float32' --json report.json
  holds report.json "{r['failure']['vector_bits'] for r in j['results'] if 'failure' in r} == {$2}"
  bash -c "$(sed -n 's/^  replay: //p' log | head -n 1)" >replayed && fail "the replay passes"
  grep -qF -- "--vector-bits $2" replayed || fail "the replay does not name the length"
  expect 0 'OK: ' check --target port:long.so --filter 'add float32' --vector-bits 256 512
  rm -rf certificate
  expect 1 'NOT CERTIFIED' certify --target port:long.so --out certificate
}
lengths $arm64 2048 -march=armv8.2-a+sve
lengths $riscv 1024

# What was found at another length is not lost with the flag.
build $arm64 middle "$scalable" -march=armv8.2-a+sve -DMIDDLE_IS_WRONG
middle=(--target port:middle.so --filter 'add float32')
expect 1 'with vectors of 512 bits' check "${middle[@]}" --vector-bits 512 --out found --json middle.json
expect 1 'with vectors of 512 bits' check found --target port:middle.so
expect 0 'none failed' check found --target port:right.so
expect 2 'only it has vectors of 512 bits' check "${middle[@]}" --baseline middle.json
expect 0 '0 worse' check "${middle[@]}" --baseline middle.json --vector-bits 128 512
expect 0 '' check "${middle[@]}" --shard 1/2 --json 1.json
expect 0 '' check "${middle[@]}" --shard 2/2 --json 2.json --vector-bits 256
expect 2 'other lengths of vectors' merge 1.json 2.json

build $arm64 overread "$scalable" -march=armv8.2-a+sve -DOVERREAD
expect 1 'past the end of a' check --target port:overread.so --filter 'add float32' --fail-fast
build $riscv tail "$scalable" -DKEEPS_TAIL
expect 1 'with vectors of 128 bits' check --target port:tail.so --filter 'add float32' --fail-fast
