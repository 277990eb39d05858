load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:fuzz_and_above"])

cc_folder(
    deps = [
        "//conformance/explore",
        "//conformance/run/shrink",
    ],
)
