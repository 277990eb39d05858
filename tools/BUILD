package(default_visibility = ["//visibility:public"])

cc_binary(
    name = "lockstep",
    data = ["//tools/share"],
    # Where the archive keeps the libraries that a bare system lacks.
    linkopts = ["-Wl,-rpath,$$ORIGIN/lib"],
    deps = [
        "//tools/cli:main",
        "//tools/third_party:jemalloc",
    ],
)

exports_files(["packages.sh"])
