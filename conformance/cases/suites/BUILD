load("//tools/toolchain:cross.bzl", "cross_binary")
load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:conformance_and_above"])

cc_folder(
    additional_compiler_inputs = glob(["published/*"]),
    apart = [
        "case_bytes.*",
        "factors.*",
        "print_cases.cc",
    ],
    test_deps = [
        ":factors",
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
        ":case_bytes",
        "//base:digest",
        "//models/lowered",
        "//tools/third_party:zstd",
    ],
)

cc_library(
    name = "factors",
    testonly = True,
    srcs = ["factors.cc"],
    hdrs = ["factors.h"],
    deps = ["//models/recipe"],
)

# Apart, since print_cases cannot link the rest for other processors.
cc_library(
    name = "case_bytes",
    srcs = ["case_bytes.cc"],
    hdrs = ["case_bytes.h"],
    deps = ["//models/recipe"],
)

cc_binary(
    name = "print_cases",
    srcs = ["print_cases.cc"],
    deps = [":case_bytes"],
)

[cross_binary(
    name = "print_cases_" + cpu,
    binary = ":print_cases",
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
    data = glob(["published/*"]) + [
        ":print_cases",
        ":print_cases_aarch64",
        ":print_cases_armv7",
    ],
    tags = ["no-sanitize"] + tags,
) for name, size, suites_and_strides, tags in [
    ("arm_digest_test", "medium", "gate@1 23 gate@2 101 gate@3+changes 53", []),
    (
        "arm_digest_whole_test",
        "enormous",
        "gate@1 1 full@1 41 gate@2 7 gate@3+changes 5",
        ["slow"],
    ),
]]
