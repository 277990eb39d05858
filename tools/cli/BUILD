package(default_visibility = ["//:tools_layer"])

cc_library(
    name = "command",
    hdrs = ["command.h"],
)

cc_library(
    name = "main",
    srcs = ["main.cc"],
    # Parsing arguments takes no time; optimizing the parser does.
    copts = ["-O0"],
    deps = [
        ":commands",
        "//conformance:version",
        "//models:text",
        "//tools/third_party:cli11",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "commands",
    srcs = ["commands.cc"],
    deps = [
        ":bench_command",
        ":certificate_commands",
        ":check_command",
        ":command",
        ":export_command",
        ":fuzz_command",
        ":inspect_command",
        ":merge_command",
        ":selftest_command",
        ":targets_command",
    ],
)

cc_library(
    name = "export_command",
    srcs = ["export_command.cc"],
    deps = [
        ":case_flags",
        ":progress",
        "//conformance/folder:export",
        "//conformance/run:subject",
        "//conformance/suites:model_cases",
        "//models:text",
        "//models:words",
        "//models/recipe",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "inspect_command",
    srcs = ["inspect_command.cc"],
    deps = [
        ":command",
        "//models:files",
        "//models:model_file",
        "//models:text",
        "//models:validate",
        "//tools/third_party:fmt",
        "//tools/third_party:json",
    ],
)

cc_library(
    name = "targets_command",
    srcs = ["targets_command.cc"],
    deps = [
        ":command",
        "//conformance/targets:registry",
        "//models:text",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "selftest_command",
    srcs = ["selftest_command.cc"],
    # Its time goes into the sweep; optimizing the JSON library would only slow the build.
    copts = ["-O0"],
    deps = [
        ":command",
        ":progress",
        ":report_flags",
        "//conformance/run:parallel",
        "//conformance/suites:suite",
        "//fuzz/faults",
        "//fuzz/faults:sweep",
        "//models:files",
        "//models:text",
        "//models:words",
        "//tools/third_party:fmt",
        "//tools/third_party:json",
    ],
)

cc_library(
    name = "bench_command",
    srcs = ["bench_command.cc"],
    deps = [
        ":command",
        "//models:files",
        "//models:text",
        "//models:words",
        "//tools/bench",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "certificate_commands",
    srcs = [
        "certify_command.cc",
        "verify_command.cc",
    ],
    deps = [
        ":progress",
        ":report_flags",
        ":target_flags",
        "//conformance/certificate",
        "//conformance/run:check",
    ],
)

cc_library(
    name = "progress",
    srcs = ["progress.cc"],
    hdrs = ["progress.h"],
)

cc_library(
    name = "case_flags",
    srcs = ["case_flags.cc"],
    hdrs = ["case_flags.h"],
    deps = [
        ":command",
        "//conformance/folder:case_folder",
        "//conformance/suites:model_cases",
        "//conformance/suites:suite",
    ],
)

cc_library(
    name = "target_flags",
    srcs = ["target_flags.cc"],
    hdrs = ["target_flags.h"],
    deps = [
        ":command",
        "//conformance/run:parallel",
        "//conformance/run:target_pool",
    ],
)

cc_library(
    name = "report_flags",
    srcs = ["report_flags.cc"],
    hdrs = ["report_flags.h"],
    deps = [
        ":command",
        "//conformance/report:baseline",
        "//conformance/report:formats",
        "//conformance/report:report_json",
        "//conformance/report:terminal",
    ],
)

cc_library(
    name = "fuzz_command",
    srcs = ["fuzz_command.cc"],
    deps = [
        ":progress",
        ":report_flags",
        ":target_flags",
        "//fuzz:campaign",
    ],
)

cc_library(
    name = "merge_command",
    srcs = ["merge_command.cc"],
    deps = [
        ":report_flags",
        "//fuzz:campaign",
    ],
)

cc_library(
    name = "check_command",
    srcs = ["check_command.cc"],
    deps = [
        ":case_flags",
        ":progress",
        ":report_flags",
        ":target_flags",
        "//conformance/run:check",
        "//fuzz:campaign",
    ],
)
