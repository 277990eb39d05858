load("//optimized:instruction_sets.bzl", "CROSS_SETS", "HOST_SETS")
load(":share.bzl", "share_tree")

share_tree(
    name = "share",
    include = ["//models:lockstep_port.h"],
    adapters = [
        "//tools:packages.sh",
        "//tools/adapters",
        "//tools/bench:peers_script",
    ],
    cmake = ["//tools/cmake:LockstepConfig.cmake"],
    firmware = ["//conformance/firmware:sources"],
    profiles = ["//conformance/judge:profiles"],
    samples = [
        "//examples/port:port.c",
        "//models:samples",
    ],
    visibility = ["//visibility:public"],
    waivers = ["//tools/adapters:waivers"],
    workers = [
        "//conformance/targets/built_in:eigen",
        "//conformance/targets/built_in:reference",
        "//conformance/tflite:tflite_worker",
        "//conformance/targets/worker:library_worker",
        "//faults:fault_worker",
    ] + ["//conformance/targets/built_in:" + isa.name for isa in HOST_SETS] + select({
        # They would be built again, and no sanitizer reaches them.
        "//:sanitize": [],
        "//conditions:default": ["//conformance/targets/built_in:" + isa.name for isa in CROSS_SETS] + [
            "//conformance/tflite:tflite_worker_aarch64",
            "//conformance/tflite:tflite_worker_armv7",
        ],
    }),
)
