cc_library(
    name = "chosen_recipe",
    testonly = True,
    srcs = ["chosen_recipe.cc"],
    hdrs = ["chosen_recipe.h"],
    visibility = ["//fuzz:__subpackages__"],
    deps = ["//models/recipe"],
)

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
        ":chosen_recipe",
        "//conformance/targets",
        "//conformance/worker",
        "//tools/third_party:gtest",
        "//tools/third_party:rapidcheck",
    ],
)
