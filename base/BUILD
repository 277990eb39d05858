load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:__subpackages__"])

cc_folder(
    # Workers for other processors link this library, and have no use for these.
    apart = [
        "checksums.*",
        "digest.*",
        "json.*",
        "toml_table.*",
    ],
    deps = [
        "//models:port",
        "//tools/third_party:flatbuffers",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "digest",
    srcs = [
        "checksums.cc",
        "digest.cc",
    ],
    hdrs = [
        "checksums.h",
        "digest.h",
    ],
    deps = [
        ":base",
        "//tools/third_party:openssl",
    ],
)

cc_library(
    name = "json",
    srcs = ["json.cc"],
    hdrs = ["json.h"],
    deps = [
        ":base",
        "//tools/third_party:json",
    ],
)

cc_library(
    name = "toml_table",
    srcs = ["toml_table.cc"],
    hdrs = ["toml_table.h"],
    deps = [
        ":base",
        "//tools/third_party:toml",
    ],
)
