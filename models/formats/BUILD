load("//tools/third_party:flatbuffers.bzl", "flatbuffer_header")
load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:__subpackages__"])

flatbuffer_header(name = "schema")

cc_folder(
    generated = ["schema_generated.h"],
    test_data = ["//models:samples"],
    test_deps = ["//models/recipe"],
    deps = ["//models/ops"],
)
