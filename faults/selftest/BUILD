load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:faults_and_above"])

cc_folder(
    deps = [
        "//conformance/targets",
        "//conformance/targets/worker",
        "//faults",
    ],
)
