load("//tools/third_party:flatbuffers.bzl", "flatbuffer_library")

package(default_visibility = ["//:conformance_and_above"])

flatbuffer_library(
    name = "schema",
    schema = "message.fbs",
)

cc_library(
    name = "protocol",
    srcs = ["message.cc"],
    hdrs = [
        "file_stamp.h",
        "message.h",
        "poison.h",
    ],
    deps = [
        ":schema",
        "//models:model",
        "//models:text",
        "//tools/third_party:fmt",
    ],
)
