"""A test of the command line. A shell script sources harness.sh."""

load("//optimized:instruction_sets.bzl", "HOST_SETS", "INSTRUCTION_SETS")

_TARGETS = {
    "HOST_TARGETS": " ".join([isa.name for isa in HOST_SETS]),
    "OPTIMIZED_TARGETS": " ".join([isa.name for isa in INSTRUCTION_SETS]),
}

def e2e_test(name, script = None, data = [], tags = [], sanitize = False, **kwargs):
    native.sh_test(
        name = name,
        srcs = [script or name + ".sh"],
        data = data + ["harness.sh", "//models:samples", "//tools:lockstep"],
        env = select({"//:sanitize": _TARGETS | {"SANITIZED": "1"}, "//conditions:default": _TARGETS}),
        tags = tags + ([] if sanitize else ["no-sanitize"]),
        timeout = "eternal" if "slow" in tags else "long",
        **kwargs
    )
