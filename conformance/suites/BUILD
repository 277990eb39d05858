load("//tools/toolchain:cross.bzl", "cross_binary")

package(default_visibility = ["//:conformance_and_above"])

cc_library(
    name = "case_source",
    hdrs = ["case_source.h"],
    deps = ["//models:model"],
)

cc_library(
    name = "model_cases",
    srcs = [
        "model_cases.cc",
        "model_inputs.cc",
        "model_inputs.h",
    ],
    hdrs = ["model_cases.h"],
    deps = [
        ":case_source",
        "//models:model_file",
        "//models:npy",
        "//models:random",
        "//models:validate",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "selection",
    srcs = [
        "selection.cc",
        "traits.cc",
    ],
    hdrs = [
        "selection.h",
        "traits.h",
    ],
    deps = [
        "//models:decode",
        "//models/recipe",
        "//reference:situations",
    ],
)

cc_test(
    name = "model_cases_test",
    srcs = ["model_cases_test.cc"],
    data = ["//models:samples"],
    deps = [
        ":model_cases",
        "//conformance/judge",
        "//models:files",
        "//models:npy",
        "//models:testing",
        "//models:tflite",
        "//models/recipe",
        "//tools/third_party:gtest",
    ],
)

cc_library(
    name = "suite",
    srcs = [
        "add_sections.cc",
        "order.cc",
        "order.h",
        "sections.h",
        "sequence_sections.cc",
        "sequence_sections.h",
        "sequence_value_sections.cc",
        "suite.cc",
    ],
    hdrs = ["suite.h"],
    deps = [
        ":case_source",
        "//models/recipe",
    ],
)

cc_library(
    name = "case_bytes",
    srcs = ["case_bytes.cc"],
    hdrs = ["case_bytes.h"],
    deps = ["//models:model"],
)

cc_library(
    name = "suite_digest",
    srcs = ["suite_digest.cc"],
    hdrs = ["suite_digest.h"],
    deps = [
        ":case_bytes",
        "//conformance/targets:digest",
        "//models/recipe",
    ],
)

cc_binary(
    name = "print_suite",
    srcs = ["print_suite.cc"],
    deps = [
        ":case_bytes",
        ":suite",
    ],
)

[cross_binary(
    name = "print_suite_" + cpu,
    binary = ":print_suite",
    cpu = cpu,
) for cpu in [
    "aarch64",
    "armv7",
]]

[sh_test(
    name = name,
    size = size,
    srcs = ["arm_digest_test.sh"],
    args = suites_and_strides.split(" "),
    data = [
        ":print_suite",
        ":print_suite_aarch64",
        ":print_suite_armv7",
    ],
    tags = ["no-sanitize"] + tags,
) for name, size, suites_and_strides, tags in [
    ("arm_digest_test", "medium", "gate@1 23", []),
    (
        "arm_digest_whole_test",
        "enormous",
        "gate@1 1 full@1 41",
        ["slow"],
    ),
]]

cc_test(
    name = "selection_test",
    srcs = ["selection_test.cc"],
    deps = [
        ":selection",
        "//tools/third_party:gtest",
    ],
)

cc_test(
    name = "suite_test",
    srcs = ["suite_test.cc"],
    # The gate itself runs under the sanitizers, in :in_process_gate_test.
    tags = ["no-sanitize"],
    deps = [
        ":selection",
        ":suite",
        ":suite_digest",
        "//conformance/judge",
        "//tools/third_party:gtest",
    ],
)

cc_test(
    name = "in_process_gate_test",
    srcs = ["in_process_gate_test.cc"],
    tags = ["sanitize-only"],
    deps = [
        ":suite",
        "//conformance/judge",
        "//conformance/targets:in_process",
        "//optimized:avx2",
        "//tools/third_party:gtest",
    ],
)
