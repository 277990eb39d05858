# A right port, for the stored runs whose target was one.
cc_binary(
    name = "port.so",
    linkopts = ["-Wl,--undefined=lockstep_get_port"],
    linkshared = True,
    deps = ["//conformance/targets/built_in:reference_port"],
)

sh_test(
    name = "release_test",
    srcs = ["release_test.sh"],
    data = glob(["testdata/**"]) + [
        ":port.so",
        "//conformance/folder:run_export.py",
        "//examples/port:port.c",
        "//models:lockstep_port.h",
        "//models:samples",
        "//tools:lockstep",
        "//tools/adapters",
        "//tools/adapters:waivers",
        "//tools/archive",
    ],
    tags = ["no-sanitize"],
)

[sh_test(
    name = "release_%s_test" % version,
    srcs = ["release_%s_test.sh" % version],
    data = glob(["testdata/**"]) + [
        "//conformance/folder:run_export.py",
        "//examples/port:port.c",
        "//models:lockstep_port.h",
        "//tools:lockstep",
        "//tools/e2e:harness.sh",
    ],
    tags = ["no-sanitize"],
) for version in "0_2_0 0_3_0".split(" ")]
