load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:__subpackages__"])

cc_folder(
    deps = [
        "//models/graph",
        "//models/recipe",
    ],
)
