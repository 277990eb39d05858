package(default_visibility = ["//:conformance_and_above"])

cc_library(
    name = "report",
    srcs = [
        "groups.cc",
        "report.cc",
    ],
    hdrs = [
        "groups.h",
        "report.h",
    ],
    deps = [
        "//conformance/judge:profile",
        "//conformance/judge:waivers",
        "//conformance/run:parallel",
        "//conformance/targets:target",
        "//models:text",
    ],
)

cc_library(
    name = "terminal",
    srcs = ["terminal.cc"],
    hdrs = ["terminal.h"],
    deps = [":report"],
)

cc_library(
    name = "report_json",
    srcs = [
        "json_reader.cc",
        "json_writer.cc",
    ],
    hdrs = ["report_json.h"],
    deps = [
        ":report",
        "//conformance:version",
        "//models:files",
        "//tools/third_party:json",
    ],
)
