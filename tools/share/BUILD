load(":share.bzl", "share_tree")

share_tree(
    name = "share",
    adapters = ["//tools/adapters"],
    include = ["//models:lockstep_port.h"],
    visibility = ["//visibility:public"],
    waivers = ["//tools/adapters:waivers"],
    workers = [
        "//conformance/targets/built_in:reference",
        "//conformance/targets/worker:library_worker",
    ],
)
