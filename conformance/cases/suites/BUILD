load("//tools/toolchain:cross.bzl", "cross_binary")
load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:conformance_and_above"])

cc_folder(
    apart = [
        "model_cases.*",
        "print_suite.cc",
        "suite_digest.*",
    ],
    test_data = ["//models:samples"],
    test_deps = [
        ":model_cases",
        ":suite_digest",
        "//conformance/judge",
        "//conformance/targets/worker",
        "//optimized:avx2",
    ],
    # Under the sanitizers the gate itself runs, in place of the tests of what it holds.
    test_tags = {
        "coverage_test": ["no-sanitize"],
        "in_process_gate_test": ["sanitize-only"],
        "suite_test": ["no-sanitize"],
    },
    deps = [
        "//models/formats",
        "//models/recipe",
    ],
)

# These two need libraries that print_suite cannot link for other processors.
cc_library(
    name = "model_cases",
    srcs = ["model_cases.cc"],
    hdrs = ["model_cases.h"],
    deps = [
        ":suites",
        "//models/saved",
    ],
)

cc_library(
    name = "suite_digest",
    srcs = ["suite_digest.cc"],
    hdrs = ["suite_digest.h"],
    deps = [
        ":suites",
        "//base:digest",
    ],
)

cc_binary(
    name = "print_suite",
    srcs = ["print_suite.cc"],
    deps = [":suites"],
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
    ("arm_digest_test", "medium", "gate@1 23 gate@2 101", []),
    (
        "arm_digest_whole_test",
        "enormous",
        "gate@1 1 full@1 41 gate@2 7",
        ["slow"],
    ),
]]
