package(default_visibility = ["//:conformance_and_above"])

cc_library(
    name = "case_source",
    hdrs = ["case_source.h"],
    deps = ["//models:model"],
)
