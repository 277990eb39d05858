load("//optimized:instruction_sets.bzl", "INSTRUCTION_SETS")

cc_test(
    name = "properties_test",
    srcs = [
        "properties_test.cc",
        "rewrites.cc",
        "rewrites.h",
    ],
    data = ["//conformance/targets/built_in:" + isa.name for isa in INSTRUCTION_SETS] + [
        "//conformance/judge:profiles",
    ],
    env = {
        "WORKERS": "\n".join([
            "%s$(rootpath //conformance/targets/built_in:%s)" % (
                isa.launcher,
                isa.name,
            )
            for isa in INSTRUCTION_SETS
        ]),
    },
    # libFuzzer's differential target takes the same recipes under the sanitizers.
    tags = ["no-sanitize"],
    deps = [
        "//conformance/targets",
        "//conformance/targets/worker",
        "//tools/third_party:gtest",
        "//tools/third_party:rapidcheck",
    ],
)
