"""Compiles the same kernels once for each instruction set."""

def instruction_set(name, cpu, header, vector_bytes, flags):
    """Defines the library `name`, which holds the port of one instruction set.

    Args:
      name: also the kernels' namespace, and the file in ports/ that checks the processor.
      cpu: a processor in `@platforms//cpu`.
      header: the file of intrinsics.
      vector_bytes: the size of a vector register.
      flags: the compiler flags that enable the instructions.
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
    native.cc_library(
        name = name + "_kernels",
        srcs = [":sources"],
        copts = flags,
        deps = [":headers"],
        **common
    )

    # Compiled without `flags`, since it runs before anything is known about the processor.
    native.cc_library(
        name = name,
        srcs = ["ports/%s.cc" % name],
        hdrs = ["ports.h"],
        visibility = ["//:optimized_and_above"],
        deps = [
            ":headers",
            name + "_kernels",
        ],
        **common
    )
