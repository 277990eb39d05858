"""A test of the command line. A shell script sources harness.sh."""

def e2e_test(name, script = None, data = [], tags = [], sanitize = False, **kwargs):
    native.sh_test(
        name = name,
        srcs = [script or name + ".sh"],
        data = data + ["harness.sh", "//models:samples", "//tools:lockstep"],
        env = select({"//:sanitize": {"SANITIZED": "1"}, "//conditions:default": {}}),
        tags = tags + ([] if sanitize else ["no-sanitize"]),
        timeout = "eternal" if "slow" in tags else "long",
        **kwargs
    )
