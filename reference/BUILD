load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:reference_and_above"])

cc_folder(
    deps = ["//models/ops"],
)
