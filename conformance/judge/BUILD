load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:conformance_and_above"])

cc_folder(
    deps = [
        "//conformance/protocol",
        "//conformance/select",
        "//models/base:digest",
        "//models/base:toml_table",
        "//tools/third_party:eigen",
    ],
)

filegroup(
    name = "profiles",
    srcs = glob(["profiles/*.toml"]),
)
