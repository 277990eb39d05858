"""Rules for the author of a port. See docs/targets.md."""

load("//tools/toolchain:cross.bzl", "cross_binary")

def lockstep_worker(name, port, cpu = None, **kwargs):
    """Links a port into a worker, for `--target exec:COMMAND`.

    Args:
      name: the worker's name.
      port: a `cc_library` that defines `lockstep_get_port`.
      cpu: "aarch64", "armv7", "riscv64" or "x86_64" for a static worker. Default: the host.
      **kwargs: common attributes, such as `visibility`.
    """
    deps = [port, Label("//conformance/targets/worker:main")]
    if cpu:
        native.cc_binary(name = name + "_binary", deps = deps, tags = ["manual"], testonly = kwargs.get("testonly"), features = kwargs.get("features"))
        cross_binary(name = name, binary = name + "_binary", cpu = cpu, **kwargs)
    else:
        native.cc_binary(name = name, deps = deps, **kwargs)
