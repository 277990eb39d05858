load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:conformance_and_above"])

cc_folder(
    deps = [
        "//base:digest",
        "//base:toml_table",
        "//conformance/cases/select",
        "//conformance/targets/protocol",
    ],
)

filegroup(
    name = "profiles",
    srcs = glob(["profiles/*.toml"]),
)
