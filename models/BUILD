package(default_visibility = ["//:__subpackages__"])

exports_files(["lockstep_port.h"])

cc_library(
    name = "port",
    hdrs = ["lockstep_port.h"],
    visibility = ["//visibility:public"],
)

# All that a kernel needs: no code, so nothing here can be shared arithmetic.
cc_library(
    name = "view",
    hdrs = [
        "mode.h",
        "view.h",
    ],
    deps = [":port"],
)

cc_library(
    name = "model",
    srcs = [
        "array.cc",
        "model.cc",
    ],
    hdrs = [
        "array.h",
        "case.h",
        "error.h",
        "limits.h",
        "model.h",
    ],
    deps = [
        ":view",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "random",
    hdrs = ["random.h"],
)

cc_library(
    name = "text",
    srcs = ["text.cc"],
    hdrs = ["text.h"],
    deps = [
        "//tools/third_party:flatbuffers",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "files",
    hdrs = ["files.h"],
    deps = [":model"],
)

cc_library(
    name = "validate",
    hdrs = [
        "infer.h",
        "validate.h",
    ],
    deps = [":model"],
)

cc_library(
    name = "decode",
    srcs = [
        "decode.cc",
        "instance.cc",
    ],
    hdrs = [
        "decode.h",
        "instance.h",
    ],
    deps = [
        ":model",
        ":validate",
    ],
)

cc_library(
    name = "tflite",
    hdrs = [
        "tflite_reader.h",
        "tflite_writer.h",
    ],
    deps = [":model"],
)
