load("//tools/third_party:flatbuffers.bzl", "flatbuffer_library")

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
    srcs = ["files.cc"],
    hdrs = ["files.h"],
    deps = [
        ":model",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "validate",
    srcs = [
        "checker.cc",
        "checker.h",
        "infer.cc",
        "validate.cc",
        "validate_add.cc",
        "validate_sequence.cc",
    ],
    hdrs = [
        "infer.h",
        "sizes.h",
        "validate.h",
    ],
    deps = [
        ":model",
        "//tools/third_party:fmt",
    ],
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

flatbuffer_library(
    name = "schema",
    schema = "schema.fbs",
    visibility = ["//visibility:private"],
)

cc_library(
    name = "tflite_file",
    srcs = ["tflite_file.cc"],
    hdrs = ["tflite_file.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":model",
        ":schema",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "tflite",
    srcs = [
        "tflite_reader.cc",
        "tflite_writer.cc",
    ],
    hdrs = [
        "tflite_reader.h",
        "tflite_writer.h",
    ],
    deps = [
        ":model",
        ":schema",
        ":tflite_file",
        ":validate",
    ],
)

cc_library(
    name = "model_file",
    srcs = ["model_file.cc"],
    hdrs = ["model_file.h"],
    deps = [
        ":files",
        ":model",
        ":tflite_file",
        ":validate",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "npy",
    srcs = ["npy.cc"],
    hdrs = ["npy.h"],
    deps = [
        ":files",
        ":model",
        "//tools/third_party:fmt",
    ],
)

filegroup(
    name = "samples",
    srcs = glob(["samples/*.tflite"]),
)

cc_library(
    name = "words",
    hdrs = ["words.h"],
)

cc_library(
    name = "testing",
    testonly = True,
    hdrs = ["testing.h"],
    deps = [
        ":model",
        "//tools/third_party:gtest",
    ],
)

cc_test(
    name = "models_test",
    srcs = [
        "model_file_test.cc",
        "npy_test.cc",
        "validate_test.cc",
    ],
    data = [":samples"],
    deps = [
        ":files",
        ":model_file",
        ":npy",
        ":random",
        ":schema",
        ":testing",
        ":tflite",
        ":validate",
        ":words",
        "//models/recipe",
        "//tools/third_party:gtest",
    ],
)
