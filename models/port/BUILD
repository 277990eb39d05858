cc_library(
    name = "port",
    hdrs = ["lockstep_port.h"],
    visibility = ["//:__subpackages__"],
)
