load(":kernels.bzl", "instruction_set")

filegroup(
    name = "sources",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
)

cc_library(
    name = "headers",
    textual_hdrs = glob([
        "*.h",
        "simd/*.h",
    ]),
    deps = ["//models/ops:view"],
)

instruction_set(
    name = "avx2",
    cpu = "x86_64",
    flags = [
        "-mavx2",
        "-mfma",
        "-mf16c",
    ],
    header = "simd/avx2.h",
    vector_bytes = 32,
)

instruction_set(
    name = "neon",
    cpu = "aarch64",
    emulator = "qemu-aarch64 -cpu cortex-a53",
    flags = ["-march=armv8-a"],
    header = "simd/aarch64.h",
    vector_bytes = 16,
)

instruction_set(
    name = "neon_dot",
    cpu = "aarch64",
    emulator = "qemu-aarch64 -cpu max",
    flags = ["-march=armv8.2-a+dotprod"],
    header = "simd/aarch64.h",
    vector_bytes = 16,
)

instruction_set(
    name = "armv7",
    cpu = "armv7",
    emulator = "qemu-arm -cpu cortex-a7",
    flags = ["-mfpu=neon-vfpv4"],
    header = "simd/armv7.h",
    vector_bytes = 16,
)

sh_test(
    name = "symbols_test",
    srcs = ["symbols_test.sh"],
    args = [
        "avx2",
        "$(rootpaths :avx2_kernels)",
    ],
    data = [":avx2_kernels"],
    tags = ["no-sanitize"],
)
