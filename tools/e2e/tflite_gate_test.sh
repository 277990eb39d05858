#!/bin/bash
# Google's builds of the C API: the whole gate on x86-64, and a part of it on AArch64 under qemu.
source tools/e2e/harness.sh
fetch_tflite_library x86_64
fetch_tflite_library aarch64
readonly l1='lstm float c=2 act=none'

expect 0 'OK: ' check --target tflite:x86_64.so --waivers litert --json base.json
expect 0 'OK: ' check --target tflite:x86_64.so --waivers litert --baseline base.json --shard 1/3

# LiteRT crashes on the host's /proc/cpuinfo, and the root of litert-arm64 has an ARM one.
expect 0 'emulated' targets litert-arm64
roots=("$HOME"/.cache/lockstep/python/install_arm64-*/root)
worker="exec:qemu-aarch64 -cpu neoverse-n1 -L ${roots[0]} $root/tools/share/workers/tflite_worker_aarch64"
expect 0 '(emulated), profile tflite-neon' check --target "$worker aarch64.so" --waivers litert --shard 1/20 --json report.json
holds report.json "j['targets'][0]['identity']['sha256'] == '$(sha256sum <aarch64.so | cut -d' ' -f1)'"
expect_statuses 1 fail '' "$worker aarch64.so" --case "$l1"
expect_statuses 2 '' 'is built for x86-64, not aarch64' "$worker x86_64.so"

aarch64-linux-gnu-gcc -O2 -shared -fPIC "$here/test_delegate.c" -o delegate.so -lm
cases=(--case 'add float32 a='{7,8} 'lstm float')
expect_statuses 1 'fail pass unsupported' '' "$worker aarch64.so --delegate delegate.so --delegate-option fault=tail" "${cases[@]}"
expect_statuses 1 'fail pass unsupported' '' litert-arm64 --delegate delegate.so --delegate-option fault=tail "${cases[@]}"
