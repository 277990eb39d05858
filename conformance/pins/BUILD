cc_test(
    name = "pins_test",
    srcs = ["pins_test.cc"],
    data = [
        "litert.txt",
        "micro.txt",
        "xnnpack.txt",
    ],
    deps = [
        "//conformance/judge",
        "//models:files",
        "//models:model_file",
        "//models:words",
        "//models/recipe",
        "//tools/third_party:gtest",
    ],
)
