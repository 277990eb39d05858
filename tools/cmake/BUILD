genrule(
    name = "version_file",
    srcs = [
        "version.cmake.in",
        "//conformance:version.h",
    ],
    outs = ["LockstepConfigVersion.cmake"],
    cmd = """sed "s/@VERSION@/$$(cut -sd'"' -f2 $(location //conformance:version.h))/" $(location version.cmake.in) >$@""",
)

filegroup(
    name = "cmake",
    srcs = [
        "LockstepConfig.cmake",
        ":version_file",
    ],
    visibility = ["//tools/share:__pkg__"],
)
