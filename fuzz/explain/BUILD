load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:fuzz_and_above"])

cc_folder(
    test_data = [
        "//conformance/judge:profiles",
        "//fuzz/faults:fault_worker",
    ],
    test_deps = [
        "//conformance/identify",
        "//fuzz/selftest",
    ],
    test_tags = {"rates_test": [
        "no-sanitize",
        "slow",
    ]},
    deps = [
        "//conformance/shrink",
        "//fuzz/faults",
    ],
)
