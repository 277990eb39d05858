load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:tools_layer"])

cc_folder(
    apart = ["main.cc"],
    deps = [
        "//conformance/cases/capture",
        "//conformance/certificate",
        "//conformance/run/identify",
        "//faults/explain",
        "//faults/selftest",
        "//fuzz/campaign",
        "//tools/bench",
    ],
)

cc_library(
    name = "main",
    srcs = ["main.cc"],
    deps = [
        ":cli",
        "//tools/third_party:cli11",
    ],
)
