load(":built_in.bzl", "built_in_worker")

package(default_visibility = ["//:conformance_and_above"])

built_in_worker(
    name = "reference",
    function = "reference::Port",
    header = "reference/reference.h",
    library = "//reference",
)

built_in_worker(
    name = "avx2",
    function = "optimized::Avx2Port",
    header = "optimized/ports.h",
    library = "//optimized:avx2",
)

built_in_worker(
    name = "neon",
    cpu = "aarch64",
    function = "optimized::NeonPort",
    header = "optimized/ports.h",
    library = "//optimized:neon",
)

built_in_worker(
    name = "neon-dot",
    cpu = "aarch64",
    function = "optimized::NeonDotPort",
    header = "optimized/ports.h",
    library = "//optimized:neon_dot",
)

built_in_worker(
    name = "armv7",
    cpu = "armv7",
    function = "optimized::Armv7Port",
    header = "optimized/ports.h",
    library = "//optimized:armv7",
)

built_in_worker(
    name = "eigen",
    function = "EigenPort",
    header = "conformance/targets/eigen/eigen_port.h",
    library = "//conformance/targets/eigen",
)
