load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:conformance_and_above"])

cc_folder(
    deps = [
        "//base:digest",
        "//base:json",
        "//conformance/cases/model",
        "//conformance/cases/suites",
        "//conformance/graph",
    ],
)

exports_files(["run_export.py"])
