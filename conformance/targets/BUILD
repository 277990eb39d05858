package(default_visibility = ["//:conformance_and_above"])

cc_library(
    name = "target",
    hdrs = ["target.h"],
    deps = [
        "//models:model",
        "//models:validate",
    ],
)
