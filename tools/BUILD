package(default_visibility = ["//visibility:public"])

cc_binary(
    name = "lockstep",
    deps = ["//tools/cli:main"],
)
