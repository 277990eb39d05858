load(":clang.bzl", "clang_toolchain")

exports_files(["clang_tidy.sh"])

filegroup(name = "no_files")

clang_toolchain(
    name = "x86_64",
    triple = "x86_64-linux-gnu",
)

clang_toolchain(
    name = "aarch64",
    cross = True,
    triple = "aarch64-linux-gnu",
)

clang_toolchain(
    name = "armv7",
    cross = True,
    triple = "arm-linux-gnueabihf",
)

clang_toolchain(
    name = "riscv64",
    cross = True,
    triple = "riscv64-linux-gnu",
)
