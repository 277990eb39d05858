load(":clang.bzl", "clang_toolchain")

exports_files(["clang_tidy.sh"])

filegroup(name = "no_files")

# A host's programs load ports, so they share its C library. A worker for another machine is static.
constraint_setting(
    name = "role",
    default_constraint_value = ":host",
)

[constraint_value(
    name = role,
    constraint_setting = ":role",
) for role in "host worker".split(" ")]

[clang_toolchain(
    name = cpu + "_host",
    cpu = cpu,
    triple = cpu + "-linux-gnu",
) for cpu in "aarch64 x86_64".split(" ")]

[clang_toolchain(
    name = cpu,
    cross = True,
    triple = triple,
) for cpu, triple in {
    "aarch64": "aarch64-linux-gnu",
    "armv7": "arm-linux-gnueabihf",
    "riscv64": "riscv64-linux-gnu",
    "x86_64": "x86_64-linux-gnu",
}.items()]
