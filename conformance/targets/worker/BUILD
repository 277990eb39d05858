# The name that release 0.1.0 offered.
alias(
    name = "main",
    actual = "//conformance/worker:main",
    visibility = ["//visibility:public"],
)
