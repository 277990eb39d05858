load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:faults_and_above"])

cc_folder(
    test_data = [
        "//conformance/judge:profiles",
        "//faults:fault_worker",
    ],
    test_deps = [
        "//conformance/run/identify",
        "//faults/selftest",
    ],
    test_tags = {"rates_test": [
        "no-sanitize",
        "slow",
    ]},
    deps = [
        "//conformance/run/shrink",
        "//faults",
    ],
)
