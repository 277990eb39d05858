# Chooses the stored part of the open suites, which takes too long to do at each start.

cc_binary(
    name = "write_changes",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = [
        "//conformance/cases/suites",
        "//conformance/explore",
    ],
)
