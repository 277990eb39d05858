load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:conformance_and_above"])

cc_folder(
    apart = ["*_main.cc"],
    test_deps = ["//models/recipe"],
    deps = [
        "//conformance/targets/protocol",
        "//reference",
    ],
)

# Linked with a port, this makes a worker.
cc_library(
    name = "main",
    srcs = ["linked_main.cc"],
    visibility = ["//visibility:public"],
    deps = [":worker"],
)

cc_binary(
    name = "library_worker",
    srcs = ["library_main.cc"],
    deps = [":worker"],
)
