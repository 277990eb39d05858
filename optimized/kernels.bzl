"""Compiles the same kernels once for each instruction set."""

load("//tools/toolchain:cross.bzl", "cross_binary")

def _libraries(name, flags, tags, common):
    native.cc_library(
        name = name + "_kernels",
        srcs = [":sources"],
        copts = flags,
        linkstatic = True,
        tags = tags,
        deps = [":headers"],
        **common
    )
    native.cc_library(name = name, srcs = ["port.cc"], tags = tags, deps = [":ports", name + "_kernels"], **common)

# buildifier: disable=unnamed-macro
def kernels(isa):
    """Defines the library `isa.id`, which holds the port of one instruction set, and its tests.

    Args:
      isa: a row of instruction_sets.bzl.
    """
    name = isa.id
    common = {
        "local_defines": [
            "LOCKSTEP_ISA=" + name,
            "LOCKSTEP_ISA_HEADER='\"optimized/%s\"'" % isa.header,
            "LOCKSTEP_VECTOR_BYTES=%d" % isa.vector_bytes,
        ],
        "target_compatible_with": ["@platforms//cpu:" + isa.cpu],
    }

    # The host lints the shared sources, and the test below brings in each file of intrinsics.
    _libraries(name, isa.flags, [] if isa.on_host else ["no-tidy"], common)

    test = name + "_primitives_test"
    program = {
        "copts": isa.flags,
        "deps": [":headers", name + "_kernels", "//base"],
        "srcs": ["primitives_test.cc"],
    } | common
    if not isa.on_host:
        native.cc_binary(name = test + "_program", **program)
        cross_binary(name = test + "_cross", binary = test + "_program", cpu = isa.cpu)
        native.sh_test(
            name = test,
            srcs = ["emulated_test.sh"],
            args = [isa.launcher + "$(rootpath %s_cross)" % test],
            data = [test + "_cross"],
            tags = ["no-sanitize"],
        )
        return
    native.cc_test(name = test, **program)

    # Only the host's kernels share a program with code that runs on other processors.
    native.sh_test(
        name = name + "_symbols_test",
        srcs = ["symbols_test.sh"],
        args = [name, "$(rootpaths %s_kernels)" % name],
        data = [name + "_kernels"],
        tags = ["no-sanitize"],
    )

    # A copy in which each line counts how often it ran, for reach/.
    tracing = ["-fprofile-instr-generate", "-fcoverage-mapping", "-O1"]
    _libraries(name + "_traced", isa.flags + tracing, ["manual", "no-tidy"], common | {"testonly": True})
