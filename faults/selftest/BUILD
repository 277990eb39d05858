load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:faults_and_above"])

cc_folder(
    deps = [
        "//conformance/run",
        "//conformance/targets/worker",
        "//faults",
    ],
)
