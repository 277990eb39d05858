exports_files(glob(["docs/*.md"]) + [
    ".clang-tidy",
    "LICENSE",
    "README.md",
    "examples/cmake/CMakeLists.txt",
    "examples/cmake/port.c",
    "examples/cmsis-nn/port.c",
    "examples/cmsis-nn/waivers.toml",
    "examples/helium/port.c",
    "examples/tutorial/lstm.c",
])

config_setting(
    name = "sanitize",
    define_values = {"sanitize": "1"},
    visibility = ["//:__subpackages__"],
)

# The layers, each with everything above it. A folder's targets are visible to its own group.
package_group(
    name = "tools_layer",
    packages = ["//tools/..."],
)

package_group(
    name = "fuzz_and_above",
    includes = [":tools_layer"],
    packages = ["//fuzz/..."],
)

package_group(
    name = "faults_and_above",
    includes = [":fuzz_and_above"],
    packages = ["//faults/..."],
)

package_group(
    name = "conformance_and_above",
    includes = [":faults_and_above"],
    packages = [
        "//conformance/...",
        "//optimized/reach",  # only tests
    ],
)

package_group(
    name = "reference_and_above",
    includes = [":conformance_and_above"],
    packages = ["//reference/..."],
)

package_group(
    name = "optimized_and_above",
    includes = [":conformance_and_above"],
    packages = ["//optimized/..."],
)
