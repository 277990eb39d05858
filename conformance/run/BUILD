load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:conformance_and_above"])

cc_folder(
    test_data = ["//conformance/judge:profiles"],
    deps = [
        "//conformance/cases/suites",
        "//conformance/explore",
        "//conformance/report",
        "//conformance/targets",
    ],
)
