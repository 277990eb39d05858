package(default_visibility = ["//:conformance_and_above"])

filegroup(
    name = "profiles",
    srcs = glob(["profiles/*.toml"]),
)

cc_library(
    name = "toml_table",
    srcs = ["toml_table.cc"],
    hdrs = ["toml_table.h"],
    deps = [
        "//models:model",
        "//models:words",
        "//tools/third_party:toml",
    ],
)

cc_library(
    name = "profile",
    srcs = ["profile.cc"],
    hdrs = ["profile.h"],
    deps = [
        ":toml_table",
        "//models:files",
        "//reference",
    ],
)

cc_library(
    name = "verdict",
    hdrs = ["verdict.h"],
)

cc_library(
    name = "bounds",
    srcs = [
        "interval.cc",
        "products.cc",
        "step_bounds.cc",
    ],
    hdrs = [
        "interval.h",
        "products.h",
        "step_bounds.h",
    ],
    deps = [
        ":profile",
        "//tools/third_party:eigen",
    ],
)

cc_library(
    name = "judge",
    srcs = [
        "compare.h",
        "compare_anchored.cc",
        "compare_exactly.cc",
        "judge.cc",
        "tally.cc",
        "tally.h",
    ],
    hdrs = ["judge.h"],
    deps = [
        ":bounds",
        ":profile",
        ":verdict",
        "//conformance/targets:target",
        "//models:decode",
        "//reference",
    ],
)

cc_test(
    name = "judge_test",
    srcs = ["judge_test.cc"],
    deps = [
        ":judge",
        "//models/recipe",
        "//tools/third_party:gtest",
    ],
)

cc_library(
    name = "waivers",
    srcs = ["waivers.cc"],
    hdrs = ["waivers.h"],
    deps = [
        ":toml_table",
        ":verdict",
        "//conformance/suites:selection",
        "//models:files",
    ],
)
