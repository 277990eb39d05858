package(default_visibility = ["//:conformance_and_above"])

cc_library(
    name = "target",
    hdrs = ["target.h"],
    deps = [
        "//models:model",
        "//models:validate",
    ],
)

cc_library(
    name = "conversation",
    srcs = ["conversation.cc"],
    hdrs = ["conversation.h"],
    deps = [
        ":target",
        "//conformance/targets/protocol",
        "//models:model",
        "//models:text",
        "//models:tflite",
        "//models:validate",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "in_process",
    srcs = ["in_process.cc"],
    hdrs = ["in_process.h"],
    deps = [
        ":conversation",
        ":target",
        "//conformance/targets/worker:port_server",
        "//models:port",
    ],
)

cc_library(
    name = "digest",
    srcs = ["digest.cc"],
    hdrs = ["digest.h"],
    deps = [
        "//models:files",
        "//models:model",
        "//tools/third_party:fmt",
        "//tools/third_party:openssl",
    ],
)

cc_library(
    name = "process",
    srcs = ["process.cc"],
    hdrs = ["process.h"],
    deps = [
        "//models:model",
        "//models:text",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "python_environment",
    srcs = ["python_environment.cc"],
    hdrs = ["python_environment.h"],
    deps = [
        ":digest",
        ":process",
        "//models:files",
        "//models:model",
        "//models:text",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "files_target",
    srcs = ["files_target.cc"],
    hdrs = ["files_target.h"],
    deps = [
        ":target",
        "//conformance/folder:case_folder",
        "//conformance/folder:manifest",
        "//models:files",
        "//models:npy",
        "//models:tflite",
        "//models:validate",
        "//tools/third_party:fmt",
    ],
)

cc_library(
    name = "registry",
    srcs = [
        "built_in.h",
        "registry.cc",
        "runtimes.h",
        "worker_target.cc",
        "worker_target.h",
    ],
    hdrs = ["registry.h"],
    deps = [
        ":conversation",
        ":digest",
        ":files_target",
        ":process",
        ":python_environment",
        ":target",
        "//conformance/targets/protocol",
        "//models:files",
        "//models:model",
        "//models:text",
        "//models:tflite",
        "//models:words",
        "//tools/third_party:fmt",
    ],
)

cc_test(
    name = "protocol_test",
    srcs = [
        "conversation_test.cc",
        "in_process_test.cc",
    ],
    deps = [
        ":conversation",
        ":in_process",
        "//conformance/targets/worker:port_server",
        "//models:decode",
        "//models/recipe",
        "//reference",
        "//tools/third_party:gtest",
    ],
)
