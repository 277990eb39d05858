load("//tools/third_party:flatbuffers.bzl", "flatbuffer_header")
load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:conformance_and_above"])

flatbuffer_header(name = "record")

cc_folder(
    generated = ["record_generated.h"],
    deps = [
        "//conformance/cases/suites",
        "//conformance/run",
        "//tools/third_party:zstd",
    ],
)
