"""Builds a file for another processor within a build for the host."""

def _platform(_settings, attr):
    if not attr.cpu:
        return {}
    return {"//command_line_option:platforms": str(Label("//tools/toolchain:" + attr.cpu))}

_to_platform = transition(
    implementation = _platform,
    inputs = [],
    outputs = ["//command_line_option:platforms"],
)

def _cross_binary(ctx):
    output = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = output, target_file = ctx.file.binary)
    return DefaultInfo(files = depset([output]), runfiles = ctx.runfiles([output]))

cross_binary = rule(
    implementation = _cross_binary,
    attrs = {
        "binary": attr.label(cfg = _to_platform, allow_single_file = True, mandatory = True),
        "cpu": attr.string(mandatory = True, doc = "A platform of this folder, or empty for the current one."),
    },
)
