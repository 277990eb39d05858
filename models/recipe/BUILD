package(default_visibility = ["//:__subpackages__"])

cc_library(
    name = "recipe",
    srcs = [
        "add_values.cc",
        "add_values.h",
        "defects.cc",
        "expand.cc",
        "expand.h",
        "expand_add.cc",
        "expand_sequence.cc",
        "recipe.cc",
        "rules.cc",
        "sequence_values.cc",
        "sequence_values.h",
        "spelling.cc",
    ],
    hdrs = [
        "defects.h",
        "recipe.h",
        "rules.h",
        "spelling.h",
    ],
    deps = [
        "//models:model",
        "//models:random",
        "//models:validate",
        "//models:words",
        "//tools/third_party:fmt",
    ],
)

cc_test(
    name = "recipe_test",
    srcs = ["recipe_test.cc"],
    deps = [
        ":recipe",
        "//tools/third_party:gtest",
    ],
)
