load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:__subpackages__"])

cc_folder(
    test_data = ["//models:samples"],
    deps = ["//models/formats"],
)
