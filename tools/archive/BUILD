load("//tools/toolchain:cross.bzl", "cross_binary")

genrule(
    name = "archive",
    srcs = [
        "bazel.BUILD",
        "//:LICENSE",
        "//conformance:version.h",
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

# For each kind of host. tools/package/build installs what that takes.
[cross_binary(
    name = "lockstep-%s.tar.gz" % cpu,
    binary = ":archive",
    cpu = select({
        "@platforms//cpu:" + cpu: "",
        "//conditions:default": cpu + "_host",
    }),
    tags = ["manual"],
) for cpu in "aarch64 x86_64".split(" ")]
