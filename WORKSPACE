workspace(name = "lockstep")

load("//tools/third_party:static_library.bzl", "arm64_libraries")

# Bazel's built-in rules load these three, and would otherwise download them.
local_repository(
    name = "bazel_skylib",
    path = "/usr/share/bazel/tools/skylib",
)

local_repository(
    name = "rules_cc",
    path = "/usr/share/bazel/rules/cc",
)

local_repository(
    name = "rules_python",
    path = "tools/third_party/rules_python",
)

arm64_libraries(name = "arm64_libraries")

register_toolchains("//tools/toolchain:all")
