load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:conformance_and_above"])

cc_folder(
    deps = [
        "//conformance/judge",
        "//conformance/suites:model_cases",
        "//models/base:digest",
        "//models/base:json",
    ],
)

exports_files(["run_export.py"])
