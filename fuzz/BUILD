package(default_visibility = ["//:fuzz_and_above"])

cc_library(
    name = "generator",
    srcs = ["generator.cc"],
    hdrs = ["generator.h"],
    deps = [
        "//models:random",
        "//models/recipe",
    ],
)

cc_test(
    name = "generator_test",
    srcs = ["generator_test.cc"],
    deps = [
        ":generator",
        "//conformance/suites:selection",
        "//tools/third_party:gtest",
    ],
)

cc_library(
    name = "shrink",
    srcs = [
        "finding.cc",
        "prober.cc",
        "shrink_case.cc",
        "shrink_recipe.cc",
        "simplifications.cc",
        "simplifications.h",
    ],
    hdrs = [
        "finding.h",
        "prober.h",
        "shrink_case.h",
        "shrink_recipe.h",
    ],
    deps = [
        ":generator",
        "//conformance/folder:case_folder",
        "//conformance/run:subject",
    ],
)

cc_library(
    name = "steering",
    srcs = ["steering.cc"],
    hdrs = ["steering.h"],
    deps = [
        ":generator",
        "//conformance/suites:selection",
    ],
)

cc_library(
    name = "campaign",
    srcs = [
        "block.cc",
        "campaign.cc",
        "campaign_json.cc",
        "campaign_text.cc",
        "failure_folder.cc",
        "merge.cc",
        "run_campaign.cc",
        "shrink_groups.cc",
        "slurm.cc",
    ],
    hdrs = [
        "block.h",
        "campaign.h",
        "campaign_json.h",
        "campaign_text.h",
        "failure_folder.h",
        "merge.h",
        "run_campaign.h",
        "shrink_groups.h",
        "slurm.h",
    ],
    deps = [
        ":shrink",
        ":steering",
        "//conformance:version",
        "//conformance/folder:export",
        "//conformance/report:baseline",
        "//conformance/run:check",
        "//conformance/targets:digest",
        "//conformance/targets:process",
        "//tools/third_party:json",
    ],
)

cc_test(
    name = "shrink_test",
    srcs = ["shrink_test.cc"],
    deps = [
        ":campaign",
        "//tools/third_party:gtest",
    ],
)
