load("//tools/third_party:flatbuffers.bzl", "flatbuffer_library")

package(default_visibility = ["//:conformance_and_above"])

flatbuffer_library(
    name = "schema",
    schema = "record.fbs",
)

cc_library(
    name = "certificate",
    srcs = [
        "certificate_text.cc",
        "certify.cc",
        "documents.cc",
        "examination.cc",
        "records.cc",
        "verify.cc",
    ],
    hdrs = [
        "certify.h",
        "claim.h",
        "documents.h",
        "examination.h",
        "records.h",
    ],
    deps = [
        ":schema",
        "//conformance/report",
        "//conformance/run:subject",
        "//conformance/suites:suite",
        "//conformance/suites:suite_digest",
        "//conformance/targets:digest",
        "//models:files",
        "//tools/third_party:json",
        "//tools/third_party:zstd",
    ],
)

cc_test(
    name = "certificate_test",
    srcs = ["certificate_test.cc"],
    deps = [
        ":certificate",
        "//models:testing",
        "//tools/third_party:gtest",
    ],
)
