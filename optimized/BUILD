load(":instruction_sets.bzl", "INSTRUCTION_SETS", "SETS_BY_CPU")
load(":kernels.bzl", "kernels")
load(":ports.bzl", "ports_table")

package(default_visibility = ["//:optimized_and_above"])

filegroup(
    name = "sources",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "*_test.cc",
            "port.cc",
        ],
    ),
)

cc_library(
    name = "headers",
    textual_hdrs = glob([
        "*.h",
        "simd/*.h",
    ]),
    deps = ["//models/ops:view"],
)

ports_table(
    name = "ports_table",
    out = "ports_table.inc",
)

# The table without any kernels.
cc_library(
    name = "ports",
    hdrs = ["ports.h"],
    textual_hdrs = ["ports_table.inc"],
    deps = ["//models:port"],
)

cc_library(
    name = "host_ports",
    deps = select({"@platforms//cpu:" + cpu: [isa.id for isa in sets] for cpu, sets in SETS_BY_CPU.items()}),
)

[kernels(isa = isa) for isa in INSTRUCTION_SETS]
