package(default_visibility = ["//visibility:public"])

cc_binary(
    name = "lockstep",
    data = ["//tools/share"],
    deps = [
        "//tools/cli:main",
        "//tools/third_party:jemalloc",
    ],
)

exports_files(["packages.sh"])
