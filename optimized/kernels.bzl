"""Compiles the same kernels once for each instruction set."""

load("//tools/toolchain:cross.bzl", "cross_binary")

def _libraries(name, isa, flags, tags, common):
    native.cc_library(
        name = name + "_kernels",
        srcs = [":sources"],
        copts = flags,
        linkstatic = True,
        tags = tags,
        deps = [":headers"],
        **common
    )

    # Compiled without `flags`, since it runs before anything is known about the processor.
    native.cc_library(
        name = name,
        srcs = ["ports/%s.cc" % isa],
        hdrs = ["paths.h", "ports.h"],
        tags = [tag for tag in tags if tag != "no-tidy"],
        visibility = ["//:optimized_and_above"],
        deps = [":headers", name + "_kernels"],
        **common
    )

def instruction_set(name, cpu, header, vector_bytes, flags, emulator = None):
    """Defines the library `name`, which holds the port of one instruction set, and its tests.

    Args:
      name: also the kernels' namespace, and the file in ports/ that checks the processor.
      cpu: a processor in `@platforms//cpu`.
      header: the file of intrinsics.
      vector_bytes: the size of a vector register.
      flags: the compiler flags that enable the instructions.
      emulator: the command that runs the tests, if the host cannot.
    """
    common = {
        "local_defines": [
            "LOCKSTEP_ISA=" + name,
            "LOCKSTEP_ISA_HEADER='\"optimized/%s\"'" % header,
            "LOCKSTEP_ISA_FLAGS='\"%s\"'" % " ".join(["-O2"] + flags),
            "LOCKSTEP_VECTOR_BYTES=%d" % vector_bytes,
        ],
        "target_compatible_with": ["@platforms//cpu:" + cpu],
    }

    # The host lints the shared sources, and the test below brings in each file of intrinsics.
    _libraries(name, name, flags, ["no-tidy"] if emulator else [], common)

    # A copy in which each line counts how often it ran.
    tracing = ["-fprofile-instr-generate", "-fcoverage-mapping", "-O1"]
    _libraries(name + "_traced", name, flags + tracing, ["manual", "no-tidy"], common | {"testonly": True})

    test = name + "_primitives_test"
    program = {
        "copts": flags,
        "deps": [":headers", name + "_kernels", "//models/base"],
        "srcs": ["primitives_test.cc"],
    } | common
    if not emulator:
        native.cc_test(name = test, **program)
        return
    native.cc_binary(name = test + "_program", **program)
    cross_binary(name = test + "_cross", binary = test + "_program", cpu = cpu)
    native.sh_test(
        name = test,
        srcs = ["emulated_test.sh"],
        args = [emulator, "$(rootpath %s_cross)" % test],
        data = [test + "_cross"],
        tags = ["no-sanitize"],
    )
