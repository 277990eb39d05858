package(default_visibility = ["//:conformance_and_above"])

exports_files(["version.h"])

cc_library(
    name = "version",
    hdrs = ["version.h"],
)
