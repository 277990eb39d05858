"""Turns a port into a sharded Bazel test. See docs/ci.md."""

load("@rules_cc//cc:defs.bzl", "cc_binary")

def _check_test_impl(ctx):
    script = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = script, target_file = ctx.file._script, is_executable = True)
    runfiles = ctx.runfiles(ctx.files.data).merge_all([each[DefaultInfo].default_runfiles for each in ctx.attr.data])
    env = {name: ctx.expand_make_variables("env", ctx.expand_location(value, ctx.attr.data), {}) for name, value in ctx.attr.env.items()}
    return [DefaultInfo(executable = script, runfiles = runfiles), RunEnvironmentInfo(env, ctx.attr.env_inherit)]

# Bazel 9 has no sh_test of its own, and a WORKSPACE of Bazel 7 has no rules_shell to load one from.
_check_test = rule(
    implementation = _check_test_impl,
    attrs = {
        "data": attr.label_list(allow_files = True),
        "env": attr.string_dict(),
        "env_inherit": attr.string_list(),
        "_script": attr.label(default = Label(":run_shard.sh"), allow_single_file = True),
    },
    test = True,
)

def lockstep_port_test(name, port = None, target = None, args = [], data = [], shard_count = 4, **kwargs):
    """Runs `lockstep check` as a test.

    Args:
      name: the test's name.
      port: a `cc_library` that defines `lockstep_get_port`.
      target: instead of `port`, anything that `--target` takes. It may use `$(rootpath)`.
      args: more arguments for `check`, one word each, such as `["--suite", "gate@1"]`.
      data: the files that `target` and `args` name.
      shard_count: how many parts Bazel may run side by side.
      **kwargs: other attributes of a test, such as `tags`.
    """
    if (port == None) == (target == None):
        fail("lockstep_port_test takes either `port` or `target`")
    if port:
        library = name + ".so"
        cc_binary(
            name = library,
            testonly = True,
            linkopts = ["-Wl,--undefined=lockstep_get_port"],
            linkshared = True,
            deps = [port],
        )
        target = "port:$(rootpath :%s)" % library
        data = data + [":" + library]
    program = Label(":lockstep")
    words = ["$(rootpath %s)" % program, "--target", target] + args
    _check_test(
        name = name,
        # Bazel splits arguments as a shell does.
        args = ["'%s'" % word.replace("'", "'\\''") for word in words],
        data = data + [program, Label(":share")],
        shard_count = shard_count,
        **kwargs
    )
