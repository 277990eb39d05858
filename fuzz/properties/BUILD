cc_test(
    name = "properties_test",
    srcs = [
        "properties_test.cc",
        "rewrites.cc",
        "rewrites.h",
    ],
    data = [
        "//conformance/targets/built_in:armv7",
        "//conformance/targets/built_in:avx2",
        "//conformance/targets/built_in:neon",
        "//conformance/targets/built_in:neon-dot",
    ],
    env = {
        "WORKERS": "\n".join([
            "$(rootpath //conformance/targets/built_in:avx2)",
            "qemu-aarch64 -cpu cortex-a53 $(rootpath //conformance/targets/built_in:neon)",
            "qemu-aarch64 -cpu max $(rootpath //conformance/targets/built_in:neon-dot)",
            "qemu-arm $(rootpath //conformance/targets/built_in:armv7)",
        ]),
    },
    # libFuzzer's differential target takes the same recipes under the sanitizers.
    tags = ["no-sanitize"],
    deps = [
        "//conformance/targets",
        "//conformance/worker",
        "//tools/third_party:gtest",
        "//tools/third_party:rapidcheck",
    ],
)
