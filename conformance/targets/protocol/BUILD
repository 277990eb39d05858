load("//tools/third_party:flatbuffers.bzl", "flatbuffer_header")
load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:conformance_and_above"])

flatbuffer_header(name = "message")

cc_folder(
    generated = ["message_generated.h"],
    deps = ["//models/formats"],
)
