load("//conformance/targets:port.bzl", "lockstep_worker")
load("//tools/bazel:port_test.bzl", "lockstep_port_test")

package(default_visibility = ["//:tools_layer"])

exports_files(["port.c"])

cc_library(
    name = "port",
    srcs = ["port.c"],
    deps = ["//tools/bazel:port_header"],
)

lockstep_port_test(
    name = "port_test",
    port = ":port",
    shard_count = 2,
)

# The same port on another processor.
lockstep_worker(
    name = "worker_riscv64",
    cpu = "riscv64",
    port = ":port",
)

lockstep_port_test(
    name = "riscv64_test",
    data = [":worker_riscv64"],
    shard_count = 1,
    tags = ["no-sanitize"],
    target = "exec:qemu-riscv64 $(rootpath :worker_riscv64)",
)
