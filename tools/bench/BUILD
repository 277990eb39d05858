load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:tools_layer"])

filegroup(
    name = "peers_script",
    srcs = glob(["*.py"]) + [
        "install_onednn.sh",
        "peers.txt",
    ],
)

cc_folder(
    deps = [
        "//conformance/cases/model",
        "//conformance/targets",
        "//conformance/targets/eigen",
        "//optimized:host_ports",
    ],
)

cc_binary(
    name = "float_add_port.so",
    testonly = True,
    srcs = ["float_add_port.c"],
    linkshared = True,
    deps = ["//models:port"],
)
