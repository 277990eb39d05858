cc_test(
    name = "pins_test",
    srcs = ["pins_test.cc"],
    # That one needs real models, so //tools/e2e:real_models_test runs it.
    args = ["--gtest_filter=-Pins.SeanetGoldenFiles"],
    data = [
        "litert.txt",
        "micro.txt",
        "neon.txt",
        "xnnpack.txt",
        "//conformance/judge:profiles",
    ],
    visibility = ["//tools/e2e:__pkg__"],
    deps = [
        "//conformance/judge",
        "//tools/third_party:gtest",
    ],
)
