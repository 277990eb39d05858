load("//tools/toolchain:cross.bzl", "cross_binary")
load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:conformance_and_above"])

cc_folder(
    apart = ["main.cc"],
    deps = ["//conformance/targets/worker"],
)

cc_binary(
    name = "tflite_worker",
    srcs = ["main.cc"],
    # A static program cannot share its C library with one that it loads.
    features = ["-static_executable"],
    visibility = ["//visibility:public"],
    deps = [":tflite"],
)

[cross_binary(
    name = "tflite_worker_" + cpu,
    binary = ":tflite_worker",
    cpu = cpu,
    visibility = ["//visibility:public"],
) for cpu in "aarch64 armv7".split(" ")]
