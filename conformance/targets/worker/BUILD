load("//tools/toolchain:cross.bzl", "cross_binary")
load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:conformance_and_above"])

cc_folder(
    apart = [
        "*_main.cc",
        "trace_hooks.cc",
    ],
    test_deps = ["//models/recipe"],
    deps = [
        "//conformance/targets/protocol",
        "//reference",
    ],
)

# Apart, since libFuzzer has functions of the same names.
cc_library(
    name = "trace_hooks",
    srcs = ["trace_hooks.cc"],
    deps = [":worker"],
    alwayslink = True,
)

# Linked with a port, this makes a worker.
cc_library(
    name = "main",
    srcs = ["linked_main.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":trace_hooks",
        ":worker",
    ],
)

cc_binary(
    name = "library_worker",
    srcs = ["library_main.cc"],
    features = ["-static_executable"],
    linkopts = ["-Wl,--export-dynamic-symbol=__sanitizer_cov_*"],
    deps = [
        ":trace_hooks",
        ":worker",
    ],
)

[cross_binary(
    name = "library_worker_" + cpu,
    binary = ":library_worker",
    cpu = cpu,
) for cpu in "aarch64 armv7 riscv64".split(" ")]
