load("//optimized:instruction_sets.bzl", "HOST_SETS", "INSTRUCTION_SETS")
load(":share.bzl", "share_tree")

package(default_visibility = ["//visibility:public"])

# ./lockstep leaves out the instruction sets' workers, and builds each on its first use.
config_setting(
    name = "on_first_use",
    define_values = {"workers": "on_first_use"},
)

_WORKERS = {isa.name: "//conformance/targets/built_in:" + isa.name for isa in INSTRUCTION_SETS} | {
    "tflite_worker_" + cpu: "//conformance/tflite:tflite_worker_" + cpu
    for cpu in [
        "aarch64",
        "armv7",
    ]
} | {
    "library_worker_" + cpu: "//conformance/targets/worker:library_worker_" + cpu
    for cpu in "aarch64 armv7 riscv64".split(" ")
}

[share_tree(
    name = name,
    workers = [worker],
) for name, worker in _WORKERS.items()]

filegroup(
    name = "share",
    srcs = [":common"] + select({
        ":on_first_use": [],
        # No sanitizer reaches the others.
        "//:sanitize": [isa.name for isa in HOST_SETS],
        "//conditions:default": _WORKERS.keys(),
    }),
)

share_tree(
    name = "common",
    include = ["//models:lockstep_port.h"],
    adapters = [
        "//tools:packages.sh",
        "//tools/adapters",
        "//tools/bench:peers_script",
    ],
    cmake = ["//tools/cmake"],
    firmware = ["//conformance/firmware:sources"],
    profiles = ["//conformance/judge:profiles"],
    samples = [
        "//examples/port:port.c",
        "//models:samples",
    ],
    waivers = ["//tools/adapters:waivers"],
    workers = [
        "//conformance/targets/built_in:reference",
        "//conformance/tflite:tflite_worker",
        "//conformance/targets/worker:library_worker",
        "//faults:fault_worker",
        "//conformance/targets/built_in:eigen",
    ],
)
