load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:conformance_and_above"])

cc_folder(
    test_data = ["//models:samples"],
    test_deps = ["//conformance/judge"],
    deps = [
        "//models/graph",
        "//models/recipe",
        "//models/saved",
    ],
)
