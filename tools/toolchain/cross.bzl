"""Builds a binary for another processor within a build for the host."""

def _platform(_settings, attr):
    return {"//command_line_option:platforms": str(Label("//tools/toolchain:" + attr.cpu))}

_to_platform = transition(
    implementation = _platform,
    inputs = [],
    outputs = ["//command_line_option:platforms"],
)

def _cross_binary(ctx):
    output = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = output, target_file = ctx.executable.binary, is_executable = True)
    return DefaultInfo(files = depset([output]), runfiles = ctx.runfiles([output]))

cross_binary = rule(
    implementation = _cross_binary,
    attrs = {
        "binary": attr.label(cfg = _to_platform, executable = True, mandatory = True),
        "cpu": attr.string(mandatory = True, values = ["aarch64", "armv7", "riscv64"]),
    },
)
