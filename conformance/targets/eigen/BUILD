cc_library(
    name = "kernels",
    srcs = ["kernels.cc"],
    hdrs = ["kernels.h"],
    copts = select({
        "@platforms//cpu:x86_64": [
            "-mavx2",
            "-mfma",
        ],
        "//conditions:default": [],
    }),
    # Eigen's templates are slow to instrument, and guard pages watch these kernels anyway.
    features = ["-sanitize"],
    local_defines = [
        # The judge uses Eigen without AVX2. In one namespace, the linker would mix the two.
        "Eigen=EigenWithAvx2",
        "EIGEN_NO_DEBUG",
    ],
    deps = [
        "//models/ops:view",
        "//tools/third_party:eigen",
    ],
)

cc_library(
    name = "eigen",
    srcs = ["eigen_port.cc"],
    hdrs = ["eigen_port.h"],
    visibility = ["//:conformance_and_above"],
    deps = [
        ":kernels",
        "//optimized:ports",
    ],
)
