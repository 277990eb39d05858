load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:tools_layer"])

filegroup(
    name = "peers_script",
    srcs = glob(["*.py"]) + [
        "avx2_only.so",
        "install_onednn.sh",
        "peers.txt",
    ],
)

cc_folder(
    deps = [
        "//conformance/cases/model",
        "//conformance/targets",
        "//conformance/targets/eigen",
        "//models/lowered",
        "//optimized:host_ports",
    ],
)

cc_binary(
    name = "avx2_only.so",
    srcs = ["avx2_only.c"],
    linkopts = ["-Wl,--as-needed"],
    linkshared = True,
)

cc_binary(
    name = "float_add_port.so",
    testonly = True,
    srcs = ["float_add_port.c"],
    linkshared = True,
    deps = ["//models:port"],
)
