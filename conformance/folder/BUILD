package(default_visibility = ["//:conformance_and_above"])

cc_library(
    name = "staged_folder",
    srcs = ["staged_folder.cc"],
    hdrs = ["staged_folder.h"],
    deps = [
        "//models:model",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "manifest",
    srcs = ["manifest.cc"],
    hdrs = ["manifest.h"],
    deps = [
        "//conformance/targets:target",
        "//models:files",
        "//models:validate",
        "//tools/third_party:fmt",
        "//tools/third_party:json",
    ],
)

cc_library(
    name = "case_folder",
    srcs = [
        "check_calls.cc",
        "folder_reader.cc",
        "folder_writer.cc",
    ],
    hdrs = [
        "case_folder.h",
        "check_calls.h",
    ],
    deps = [
        ":manifest",
        ":staged_folder",
        "//conformance/suites:case_source",
        "//conformance/targets:target",
        "//models:files",
        "//models:npy",
        "//models:text",
        "//models:tflite",
        "//models:validate",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "export",
    srcs = ["export.cc"],
    hdrs = ["export.h"],
    deps = [
        ":case_folder",
        ":manifest",
        ":staged_folder",
        "//conformance/judge",
        "//conformance/judge:bounds",
        "//models:decode",
        "//models:files",
        "//models:words",
        "//tools/third_party:fmt",
    ],
)

exports_files(["run_export.py"])

cc_test(
    name = "folder_test",
    srcs = ["folder_test.cc"],
    deps = [
        ":case_folder",
        ":export",
        "//conformance/targets:files_target",
        "//models:files",
        "//models:npy",
        "//models:testing",
        "//models/recipe",
        "//tools/third_party:gtest",
    ],
)
