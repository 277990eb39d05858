genrule(
    name = "archive",
    srcs = [
        "bazel.BUILD",
        "//:LICENSE",
        "//examples/port:port.c",
        "//models:samples",
        "//tools:lockstep",
        "//tools/bazel:port_test.bzl",
        "//tools/bazel:run_shard.sh",
        "//tools/share",
    ],
    outs = ["lockstep.tar.gz"],
    cmd = "$(location pack.sh) $@ $(SRCS)",
    tools = ["pack.sh"],
    visibility = ["//visibility:public"],
)
