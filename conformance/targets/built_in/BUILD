load("//optimized:instruction_sets.bzl", "INSTRUCTION_SETS")
load(":built_in.bzl", "built_in_worker")

package(default_visibility = ["//:conformance_and_above"])

[built_in_worker(
    name = isa.name,
    cpu = select({
        "@platforms//cpu:" + isa.cpu: "",
        "//conditions:default": isa.cpu,
    }),
    function = "optimized::%s::Port" % isa.id,
    header = "optimized/ports.h",
    library = "//optimized:" + isa.id,
) for isa in INSTRUCTION_SETS]

built_in_worker(
    name = "reference",
    function = "reference::Port",
    header = "reference/reference.h",
    library = "//reference",
)

built_in_worker(
    name = "eigen",
    function = "EigenPort",
    header = "conformance/targets/eigen/eigen_port.h",
    library = "//conformance/targets/eigen",
)
