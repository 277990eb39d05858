# Whether the gate suite reaches all of the kernels. Only these tests may look up to conformance/.

load("//optimized:instruction_sets.bzl", "CROSS_SETS", "HOST_SETS")

[cc_binary(
    name = isa.id + "_path_labels",
    testonly = True,
    srcs = ["path_labels_test.cc"],
    linkopts = ["-fprofile-instr-generate"],
    local_defines = ["LOCKSTEP_ISA=" + isa.id],
    deps = [
        "//conformance/cases/suites",
        "//conformance/targets/worker",
        "//optimized:%s_traced" % isa.id,
        "//tools/third_party:gtest",
    ],
) for isa in HOST_SETS]

[sh_test(
    name = isa.id + "_test",
    srcs = ["lines_test.sh"],
    args = ["$(rootpath %s_path_labels)" % isa.id],
    data = [isa.id + "_path_labels"],
    tags = ["no-sanitize"],
) for isa in HOST_SETS]

[sh_test(
    name = isa.id + "_test",
    srcs = ["functions_test.sh"],
    args = [isa.name],
    data = [
        "//tools:lockstep",
        "//tools/share",
    ],
    tags = [
        "no-sanitize",
        "slow",
    ],
) for isa in CROSS_SETS]
