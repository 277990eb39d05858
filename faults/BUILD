load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:faults_and_above"])

cc_folder(
    apart = ["worker_main.cc"],
    test_deps = ["//models/recipe"],
    deps = ["//reference"],
)

cc_binary(
    name = "fault_worker",
    srcs = ["worker_main.cc"],
    deps = [
        ":faults",
        "//conformance/targets/worker",
    ],
)
