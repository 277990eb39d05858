package(default_visibility = ["//:fuzz_and_above"])

cc_library(
    name = "generator",
    srcs = ["generator.cc"],
    hdrs = ["generator.h"],
    deps = [
        "//models:random",
        "//models/recipe",
    ],
)

cc_test(
    name = "generator_test",
    srcs = ["generator_test.cc"],
    deps = [
        ":generator",
        "//conformance/suites:selection",
        "//tools/third_party:gtest",
    ],
)
