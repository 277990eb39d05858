package(default_visibility = ["//:conformance_and_above"])

cc_library(
    name = "version",
    hdrs = ["version.h"],
)
