load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:conformance_and_above"])

cc_folder(
    deps = [
        ":runner",
        "//conformance/folder",
        "//conformance/targets/worker",
    ],
)

# On the host, only tests run it. The rest needs its headers.
cc_library(
    name = "runner",
    srcs = glob(["runner/*.c"]),
    hdrs = glob([
        "runner/*.h",
        "suite/*.h",
    ]),
    includes = ["runner"],
    deps = ["//tools/bazel:port_header"],
)

filegroup(
    name = "sources",
    srcs = glob([
        "boards/**",
        "runner/*",
        "suite/*",
    ]),
)
