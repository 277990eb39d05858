"""Workers for our own ports."""

load("//conformance/targets:port.bzl", "lockstep_worker")

def built_in_worker(name, library, header, function, cpu = None):
    """Makes the worker `name`.

    Args:
      name: the target's name in built_in.h.
      library: the library with the kernels.
      header: the header that declares `function`.
      function: returns the port; relative to the namespace `lockstep`.
      cpu: as for `lockstep_worker`.
    """
    native.cc_library(
        name = name + "_port",
        srcs = ["get_port.cc"],
        local_defines = ["PORT_HEADER='\"%s\"'" % header, "PORT_FUNCTION=" + function],
        tags = ["manual"],
        deps = [library],
    )
    lockstep_worker(name = name, port = name + "_port", cpu = cpu, features = ["-static_executable"])
