# What other workspaces use. The archive has the same names, from tools/archive/bazel.BUILD.

package(default_visibility = ["//visibility:public"])

exports_files([
    "port_test.bzl",
    "run_shard.sh",
])

# For `#include "lockstep_port.h"`.
cc_library(
    name = "port_header",
    hdrs = ["//models:lockstep_port.h"],
    strip_include_prefix = "/models",
)

alias(
    name = "lockstep",
    actual = "//tools:lockstep",
)

alias(
    name = "share",
    actual = "//tools/share",
)
