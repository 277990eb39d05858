load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:__subpackages__"])

cc_folder(
    apart = [
        "mode.h",
        "view.h",
    ],
    deps = [
        ":view",
        "//base",
    ],
)

# All that a kernel needs: no code, so nothing here can be shared arithmetic.
cc_library(
    name = "view",
    hdrs = [
        "mode.h",
        "view.h",
    ],
    deps = ["//models:port"],
)
