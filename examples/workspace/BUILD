load("@lockstep//tools/bazel:port_test.bzl", "lockstep_port_test")
load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "port",
    srcs = ["port.c"],
    deps = ["@lockstep//tools/bazel:port_header"],
)

lockstep_port_test(
    name = "port_test",
    # With the suite's version pinned, a newer Lockstep cannot fail an unrelated change.
    args = [
        "--suite",
        "gate@3",
    ],
    port = ":port",
    shard_count = 2,
)
