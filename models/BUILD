package(default_visibility = ["//visibility:public"])

exports_files(["lockstep_port.h"])

[fail("with `-I models`, %s could hide a port's own header" % name) for name in glob(["*.h"]) if name != "lockstep_port.h"]

cc_library(
    name = "port",
    hdrs = ["lockstep_port.h"],
)

filegroup(
    name = "samples",
    srcs = glob(["samples/*"]),
)

cc_test(
    name = "validate_test",
    srcs = ["validate_test.cc"],
    deps = [
        "//models/recipe",
        "//tools/third_party:gtest",
    ],
)
