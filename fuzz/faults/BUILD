package(default_visibility = ["//:fuzz_and_above"])

cc_library(
    name = "faults",
    srcs = [
        "add.cc",
        "adders.cc",
        "catalogue.cc",
        "float_cell.cc",
        "float_math.cc",
        "float_math.h",
        "integer_cell.cc",
        "kernels.h",
        "misread.cc",
        "port.cc",
        "rounding.h",
        "sequence.cc",
    ],
    hdrs = ["fault.h"],
    deps = [
        "//models:model",
        "//models:text",
        "//models:view",
        "//models:words",
        "//reference",
        "//reference:fixed_point",
    ],
)

cc_binary(
    name = "fault_worker",
    srcs = ["worker_main.cc"],
    deps = [
        ":faults",
        "//conformance/targets/worker:serve",
    ],
)

cc_library(
    name = "sweep",
    srcs = [
        "baseline.cc",
        "sweep.cc",
    ],
    hdrs = [
        "baseline.h",
        "sweep.h",
    ],
    deps = [
        ":faults",
        "//conformance/judge",
        "//conformance/run:parallel",
        "//conformance/targets:conversation",
        "//conformance/targets:registry",
        "//conformance/targets/worker:port_server",
        "//models:random",
        "//models:validate",
        "//models/recipe",
        "//tools/third_party:fmt",
    ],
)

cc_test(
    name = "sweep_test",
    srcs = ["sweep_test.cc"],
    deps = [
        ":sweep",
        "//conformance/targets:in_process",
        "//tools/third_party:gtest",
    ],
)
