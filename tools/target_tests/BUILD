# Ports, adapters and launchers, good and bad, through the real command line.

load("//conformance/targets:port.bzl", "lockstep_worker")

exports_files(["expect.sh"])

cc_library(
    name = "faulty_port",
    testonly = True,
    srcs = ["faulty_port.c"],
    deps = ["//tools/bazel:port_header"],
    alwayslink = True,
)

cc_binary(
    name = "faulty_port.so",
    testonly = True,
    linkshared = True,
    visibility = ["//:tools_layer"],
    deps = [":faulty_port"],
)

lockstep_worker(
    name = "faulty_worker_aarch64",
    testonly = True,
    cpu = "aarch64",
    port = ":faulty_port",
)

[sh_test(
    name = name,
    srcs = [name + ".sh"],
    data = data + [
        "expect.sh",
        "//tools:lockstep",
    ],
    tags = ["no-sanitize"],
) for name, data in {
    "adapters_test": ["faulty_adapter.py"],
    "export_test": ["//conformance/folder:run_export.py"],
    "ports_test": [
        ":faulty_port.so",
        ":faulty_worker_aarch64",
    ],
    "ssh_test": [":faulty_worker_aarch64"],
}.items()]

[sh_test(
    name = target.replace("-", "_") + "_test",
    size = "large",  # the first run installs the runtime
    srcs = ["runtime_test.sh"],
    args = [
        target,
        waivers,
        shard,
    ],
    data = [
        "expect.sh",
        "//:docs/runtimes.md",
        "//tools:lockstep",
    ],
    tags = ["no-sanitize"] + ([] if target == "litert" else ["slow"]),
) for target, waivers, shard in [
    ("litert", "litert.toml", "1/5"),
    ("litert-ref", "litert.toml", "2/5"),
    ("litert-xnnpack", "litert.toml", "3/5"),
    ("tflite-micro", "micro.toml", "1/1"),
    ("tvm", "tvm.toml", "1/60"),
    ("onert", "onert.toml", "1/24"),
]]

cc_binary(
    name = "overhead",
    srcs = ["overhead.cc"],
    data = [
        "idle_adapter.py",
        "//tools/share",
    ],
    deps = [
        "//conformance/run:subject",
        "//conformance/suites:suite",
        "//conformance/targets:registry",
        "//tools/third_party:fmt",
    ],
)
