package(default_visibility = ["//:reference_and_above"])

cc_library(
    name = "situations",
    srcs = ["situations.cc"],
    hdrs = ["situations.h"],
    deps = ["//models:view"],
)

cc_library(
    name = "fixed_point",
    srcs = [
        "activations16.cc",
        "fixed_point.cc",
    ],
    hdrs = [
        "activations16.h",
        "fixed_point.h",
        "integer_math.h",
    ],
    deps = [":situations"],
)

cc_library(
    name = "reference",
    srcs = [
        "add.cc",
        "derive.cc",
        "float_lstm.cc",
        "float_math.cc",
        "float_math.h",
        "integer_lstm.cc",
        "integer_sequence.h",
        "kernels.h",
        "micro_lstm.cc",
        "observe.cc",
        "observe.h",
        "reference.cc",
        "rnn.cc",
    ],
    hdrs = ["reference.h"],
    deps = [
        ":fixed_point",
        ":situations",
        "//models:model",
    ],
)

cc_test(
    name = "fixed_point_test",
    srcs = ["fixed_point_test.cc"],
    deps = [
        ":fixed_point",
        "//tools/third_party:gtest",
    ],
)
