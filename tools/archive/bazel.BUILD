# What other workspaces use, as in Lockstep's sources but already built.

load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

exports_files([
    "port_test.bzl",
    "run_shard.sh",
])

cc_library(
    name = "port_header",
    hdrs = ["//:share/include/lockstep_port.h"],
    strip_include_prefix = "/share/include",
)

alias(
    name = "lockstep",
    actual = "//:lockstep",
)

alias(
    name = "share",
    actual = "//:support",
)
