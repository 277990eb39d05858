package(default_visibility = ["//:conformance_and_above"])

cc_library(
    name = "port_server",
    srcs = [
        "guarded_memory.cc",
        "port_server.cc",
        "port_session.cc",
        "port_session.h",
    ],
    hdrs = [
        "guarded_memory.h",
        "port_server.h",
    ],
    deps = [
        "//conformance/targets/protocol",
        "//models:decode",
        "//models:model",
        "//models:tflite",
        "//models:validate",
        "//reference",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "serve",
    srcs = ["serve.cc"],
    hdrs = ["serve.h"],
    deps = [
        ":port_server",
        "//models:model",
        "//tools/third_party:fmt",
    ],
)

# Linked with a port, this makes a worker.
cc_library(
    name = "main",
    srcs = ["linked_main.cc"],
    visibility = ["//visibility:public"],
    deps = [":serve"],
)

cc_binary(
    name = "library_worker",
    srcs = ["library_main.cc"],
    deps = [
        ":serve",
        "//models:model",
    ],
)
