load(":share.bzl", "share_tree")

share_tree(
    name = "share",
    include = ["//models:lockstep_port.h"],
    adapters = [
        "//tools/adapters",
        "//tools/bench:peers_script",
    ],
    profiles = ["//conformance/judge:profiles"],
    visibility = ["//visibility:public"],
    waivers = ["//tools/adapters:waivers"],
    workers = [
        "//conformance/targets/built_in:avx2",
        "//conformance/targets/built_in:eigen",
        "//conformance/targets/built_in:reference",
        "//conformance/worker:library_worker",
        "//fuzz/faults:fault_worker",
    ] + select({
        # They would be built again, and no sanitizer reaches them.
        "//:sanitize": [],
        "//conditions:default": [
            "//conformance/targets/built_in:armv7",
            "//conformance/targets/built_in:neon",
            "//conformance/targets/built_in:neon-dot",
        ],
    }),
)
