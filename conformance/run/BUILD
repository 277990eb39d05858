package(default_visibility = ["//:conformance_and_above"])

cc_library(
    name = "subject",
    srcs = ["subject.cc"],
    hdrs = ["subject.h"],
    deps = [
        "//conformance/judge",
        "//conformance/judge:waivers",
    ],
)

cc_test(
    name = "terms_test",
    srcs = ["terms_test.cc"],
    data = ["//conformance/judge:profiles"],
    deps = [
        ":subject",
        "//conformance/report",
        "//models:testing",
        "//models/recipe",
        "//tools/third_party:gtest",
    ],
)

cc_library(
    name = "parallel",
    srcs = ["parallel.cc"],
    hdrs = ["parallel.h"],
    deps = [
        "//models:model",
        "//models:words",
    ],
)

cc_library(
    name = "target_pool",
    srcs = ["target_pool.cc"],
    hdrs = ["target_pool.h"],
    deps = [
        ":subject",
        "//conformance/targets:registry",
    ],
)

cc_library(
    name = "check",
    srcs = ["check.cc"],
    hdrs = ["check.h"],
    deps = [
        ":parallel",
        ":target_pool",
        "//conformance/report",
        "//conformance/report:baseline",
        "//conformance/suites:case_source",
    ],
)
