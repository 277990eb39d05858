package(default_visibility = ["//:tools_layer"])

filegroup(
    name = "peers_script",
    srcs = [
        "peers.py",
        "peers.txt",
    ],
)

cc_library(
    name = "timing",
    srcs = [
        "limit.cc",
        "subject.cc",
    ],
    hdrs = [
        "limit.h",
        "subject.h",
    ],
    deps = [
        "//models/ops",
        "//optimized:avx2",
        "//tools/third_party:benchmark",
    ],
)

cc_library(
    name = "bench",
    srcs = [
        "json.cc",
        "measure.cc",
        "peers.cc",
        "peers.h",
        "port_subject.cc",
        "port_subject.h",
        "table.cc",
        "workloads.cc",
    ],
    hdrs = [
        "measure.h",
        "table.h",
        "workloads.h",
    ],
    deps = [
        ":timing",
        "//conformance/suites",
        "//conformance/targets",
        "//conformance/targets/eigen",
    ],
)

cc_test(
    name = "table_test",
    srcs = ["table_test.cc"],
    deps = [
        ":bench",
        "//tools/third_party:gtest",
    ],
)

cc_binary(
    name = "float_add_port.so",
    testonly = True,
    srcs = ["float_add_port.c"],
    linkshared = True,
    deps = ["//models:port"],
)

cc_binary(
    name = "path_labels",
    testonly = True,
    srcs = ["path_labels_test.cc"],
    linkopts = ["-fprofile-instr-generate"],
    deps = [
        "//conformance/suites",
        "//conformance/worker",
        "//optimized:avx2_traced",
        "//tools/third_party:gtest",
    ],
)

sh_test(
    name = "reach_test",
    srcs = ["reach_test.sh"],
    data = [":path_labels"],
    tags = ["no-sanitize"],
)

[
    sh_test(
        name = "reach_%s_test" % target,
        srcs = ["reach_arm_test.sh"],
        args = [target],
        data = [
            "//tools:lockstep",
            "//tools/share",
        ],
        tags = [
            "no-sanitize",
            "slow",
        ],
    )
    for target in [
        "neon",
        "neon-dot",
        "armv7",
    ]
]
