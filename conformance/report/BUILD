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
    srcs = [
        "terminal.cc",
        "wording.cc",
    ],
    hdrs = [
        "terminal.h",
        "wording.h",
    ],
    deps = [":report"],
)

cc_library(
    name = "baseline",
    srcs = ["baseline.cc"],
    hdrs = ["baseline.h"],
    deps = [
        ":report_json",
        "//conformance/suites:case_source",
    ],
)

genrule(
    name = "html_page",
    srcs = glob(["html/*"]),
    outs = ["html_page.h"],
    cmd = "$(location embed_page.sh) $(location html/page.html) >$@",
    tools = ["embed_page.sh"],
)

cc_library(
    name = "formats",
    srcs = [
        "html.cc",
        "html_page.h",
        "junit.cc",
        "markdown.cc",
    ],
    hdrs = ["formats.h"],
    deps = [
        ":report_json",
        ":terminal",
        "//conformance:version",
        "//tools/third_party:json",
        "//tools/third_party:pugixml",
    ],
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

cc_test(
    name = "groups_test",
    srcs = ["groups_test.cc"],
    deps = [
        ":report",
        "//conformance/judge",
        "//tools/third_party:gtest",
    ],
)

cc_test(
    name = "report_test",
    srcs = ["report_test.cc"],
    deps = [
        ":baseline",
        ":terminal",
        "//conformance/judge",
        "//models:testing",
        "//tools/third_party:gtest",
    ],
)
