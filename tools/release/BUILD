load("//conformance/targets:port.bzl", "lockstep_worker")
load("//tools/bazel:port_test.bzl", "lockstep_port_test")

# The port sees only the copy of the header that lies beside it.
cc_library(
    name = "port",
    srcs = [
        "testdata/lockstep_port.h",
        "testdata/port.c",
    ],
)

lockstep_worker(
    name = "worker",
    port = ":port",
)

lockstep_port_test(
    name = "port_test",
    args = [
        "--case",
        "lstm float t=2 c=3",
    ],
    port = ":port",
    shard_count = 1,
    tags = ["no-sanitize"],
)

sh_test(
    name = "release_test",
    srcs = ["release_test.sh"],
    data = glob(["testdata/**"]) + [
        ":worker",
        "//conformance/folder:run_export.py",
        "//examples/port:port.c",
        "//models:lockstep_port.h",
        "//models:samples",
        "//tools:lockstep",
        "//tools/adapters",
        "//tools/adapters:waivers",
        "//tools/archive",
    ],
    tags = ["no-sanitize"],
)

sh_test(
    name = "release_0_2_0_test",
    srcs = ["release_0_2_0_test.sh"],
    data = glob(["testdata/**"]) + [
        "//tools:lockstep",
        "//tools/e2e:harness.sh",
    ],
    tags = ["no-sanitize"],
)
